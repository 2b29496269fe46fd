"""Read-only access to a campaign directory. It is safe while another process writes to the directory."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from corpus import reproducer, serialization
from corpus.atomic_files import PARTIAL_SUFFIX
from corpus.finding import ID_LENGTH, NEW_OR_REGRESSED, Finding, FindingStatus
from corpus.ignore import IgnoreEntry, read_ignore_file
from fuzzer.case import Case, Failure, Pipeline, Program
from fuzzer.errors import ZerostepError
from fuzzer.plugins import get_plugin_module_names, is_installed_plugin, load_plugins

MANIFEST = "campaign.json"
FINDINGS = "findings"
CHECKPOINTS = "learned"
LOCK = "lock"
IGNORE_FILE = "ignore.toml"

_RESERVED_FILES = (MANIFEST, MANIFEST + PARTIAL_SUFFIX, LOCK)
_RESERVED_DIRECTORIES = (FINDINGS, CHECKPOINTS)
_ATTACHMENT_NAME = re.compile(rf"([0-9a-f]{{{ID_LENGTH}}})\.(?:mlir|log)")


def is_campaign(path: Path) -> bool:
    return (path / MANIFEST).is_file()


def load_campaign_plugins(path: Path) -> None:
    """Load the plug-ins that the campaign in `path` remembers, unless the user has named plug-ins for this run."""
    if get_plugin_module_names() or not is_campaign(path) or not (names := read_manifest(path).plugins):
        return
    for name in names:
        if not is_installed_plugin(name, path):
            raise ZerostepError(
                f"{path} was run with the plug-in {name!r}, which is not on the Python path outside the campaign. "
                f'Name its file with --plugin, or remove it from "plugins" in {MANIFEST}.'
            )
    load_plugins(names)


def require_outside_campaign(output: Path) -> None:
    """Raise ZerostepError if writing `output` would damage a campaign, or follow a link that came with one."""
    resolved = output.resolve()
    for directory in resolved.parents:
        reserved_names = (*_RESERVED_FILES, *_RESERVED_DIRECTORIES, IGNORE_FILE)
        if resolved.relative_to(directory).parts[0] in reserved_names and is_campaign(directory):
            raise ZerostepError(f"{output} is part of the campaign in {directory}. Choose another output path.")
    if output.is_symlink() and any(map(is_campaign, output.absolute().parents[:2])):
        raise _create_link_error(output)


def require_regular_files(path: Path) -> None:
    """Raise ZerostepError if a file or directory of the campaign in `path` is a symbolic link or a special file."""
    irregular = [*_list_irregular_entries(path)]
    for name in _RESERVED_DIRECTORIES if not irregular else ():
        irregular += [f"{name}/{file}" for file, is_regular in _list_files(path / name).items() if not is_regular]
    if irregular:
        raise _create_link_error(path / irregular[0])


def read_manifest(path: Path) -> serialization.Manifest:
    if irregular := _list_irregular_entries(path):
        raise _create_link_error(path / irregular[0])
    if not is_campaign(path):
        problem = f"is not a campaign directory: it has no {MANIFEST}" if path.exists() else "does not exist"
        raise ZerostepError(f"{path} {problem}. Specify the directory that `fuzz --out` or `triage --out` wrote.")
    data = (path / MANIFEST).read_bytes()
    try:
        if (version := serialization.decode_format_version(data)) > serialization.FORMAT:
            raise ZerostepError(
                f"{path} has format {version}, and this zerostep reads up to {serialization.FORMAT}. "
                "Upgrade to a newer release."
            )
        return serialization.decode_manifest(data)
    except serialization.DamagedRecordError as error:
        raise ZerostepError(
            f"{path / MANIFEST} is damaged, or is not zerostep's ({error}). Restore it; or, to keep the findings and "
            'lose the statistics, replace its text with {"format": 1}.'
        ) from None


class Campaign:
    """A snapshot of a campaign directory. Reproducers and logs are read on demand."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.manifest = read_manifest(path)
        self.findings, self._damaged_files = _read_findings(path / FINDINGS)  # Damaged files are not modified.
        self._index_ignores()

    @property
    def latest_run(self) -> serialization.CampaignRun:
        """The latest run, or a placeholder with number 0 if there is none."""
        return self.manifest.runs[-1] if self.manifest.runs else serialization.CampaignRun()

    @property
    def damaged_files(self) -> list[str]:
        """The files that are missing, truncated or unreadable, relative to the directory."""
        findings = filter(self.is_reproducer_damaged, self.findings.values())
        return sorted({*self._damaged_files, *(f"{FINDINGS}/{finding.id}.mlir" for finding in findings)})

    def is_reproducer_damaged(self, finding: Finding) -> bool:
        if not finding.command:
            return False
        text = self.read_reproducer(finding)
        if not reproducer.is_truncated(text, finding.program_length, was_parsed=bool(finding.blamed_pass)):
            return False
        # A writer may have reduced or merged the finding since the snapshot.
        record = self.path / FINDINGS / f"{finding.id}.json"
        try:
            current = serialization.decode_finding(record.read_bytes())
        except FileNotFoundError, serialization.DamagedRecordError:
            return False
        return current.program_length == finding.program_length and not Path(f"{record}{PARTIAL_SUFFIX}").exists()

    def is_recent_change(self, finding: Finding) -> bool:
        """Whether the last change of status was first reported by the latest completed run, or by none yet."""
        completed = (run.number for run in reversed(self.manifest.runs) if run.completed)
        next(completed, None)
        first_number = self.manifest.runs[0].number if self.manifest.runs else 0
        return finding.changed_in > next(completed, first_number - 1)

    def get_status(self, finding: Finding) -> FindingStatus:
        if finding.last_change is FindingStatus.FIXED:
            return FindingStatus.FIXED
        if self.find_ignore_entry(finding):
            return FindingStatus.IGNORED
        return finding.last_change if self.is_recent_change(finding) else FindingStatus.KNOWN

    def find_ignore_entry(self, finding: Finding) -> IgnoreEntry | None:
        if self._ignores_by_id and (matches := finding.all_ids & self._ignores_by_id.keys()):
            return self._ignores_by_id[min(matches)]
        return next((entry for entry in self._pattern_ignores if entry.matches_pattern(finding)), None)

    def get_new_or_regressed(self) -> list[Finding]:
        """Return the new and regressed findings, which make `--fail-on new` exit with status 1."""
        return [finding for finding in self.findings.values() if self.get_status(finding) in NEW_OR_REGRESSED]

    def get_unreduced_findings(self) -> list[Finding]:
        """Return the unreduced findings that have an intact reproducer and are neither fixed nor ignored."""
        excluded_statuses = (FindingStatus.FIXED, FindingStatus.IGNORED)
        return [
            finding
            for finding in self.findings.values()
            if finding.command
            and not finding.reduced
            and self.get_status(finding) not in excluded_statuses
            and not self.is_reproducer_damaged(finding)
        ]

    def get_finding_by_prefix(self, id_prefix: str) -> Finding:
        """Return the only finding whose id or alias starts with `id_prefix`."""
        if id_prefix in self.findings:
            return self.findings[id_prefix]
        matches = [
            finding for finding in self.findings.values() if any(id.startswith(id_prefix) for id in finding.all_ids)
        ]
        if len(matches) > 1:
            ids = ", ".join(finding.id for finding in matches[:5]) + (", ..." if len(matches) > 5 else "")
            raise ZerostepError(
                f"the id prefix {id_prefix!r} matches {len(matches)} findings ({ids}). Specify a longer prefix."
            )
        if not matches and (
            damaged := [file for file in self.damaged_files if file.startswith(f"{FINDINGS}/{id_prefix}")]
        ):
            raise ZerostepError(f"{self.path / damaged[0]} is damaged. Restore it; the finding's other files are kept.")
        if not matches:
            raise ZerostepError(f"{self.path} has no finding {id_prefix!r}. `zerostep report` lists the ids.")
        return matches[0]

    def get_reproducer_path(self, finding: Finding) -> str | None:
        """Return the path relative to the campaign directory, or None for a log-only finding."""
        return f"{FINDINGS}/{finding.id}.mlir" if finding.command else None

    def read_reproducer(self, finding: Finding) -> str:
        return self._read_text(f"{finding.id}.mlir") if finding.command else ""

    def read_log(self, finding: Finding) -> str:
        return self._read_text(f"{finding.id}.log")

    def load_failure(self, finding: Finding) -> Failure:
        """Return the stored failure. Its deduplication key is valid only for the last build that reproduced it."""
        return Failure(
            kind=finding.kind,
            dedup_key=finding.dedup_key,
            signature=finding.signatures[0],
            title=finding.title,
            blamed_pass=finding.blamed_pass,
            log=self.read_log(finding),
            stack=finding.stack,
            mismatch=finding.mismatch,
        )

    def load_case(self, finding: Finding) -> Case:
        return Case(
            Program(reproducer.strip_header(self.read_reproducer(finding)) + "\n"), Pipeline.parse(finding.pipeline)
        )

    def _index_ignores(self) -> None:
        ignore_path = self.path / IGNORE_FILE
        entries = [*self.manifest.ignore, *(read_ignore_file(ignore_path) if ignore_path.exists() else ())]
        self._ignores_by_id = {id: entry for entry in entries for id in entry.finding_ids}
        self._pattern_ignores = [entry for entry in entries if not entry.finding_ids]

    def _read_text(self, name: str) -> str:
        path = os.path.join(self.path, FINDINGS, name)
        if f"{FINDINGS}/{name}" in self._damaged_files and not Path(path).is_file(follow_symlinks=False):
            return ""
        try:
            with open(path, encoding="utf-8-sig", errors="replace") as file:
                return file.read()
        except FileNotFoundError, PermissionError:
            return ""


def _create_link_error(path: Path) -> ZerostepError:
    return ZerostepError(
        f"{path} is a symbolic link or a special file, which zerostep does not follow in a campaign. Remove it."
    )


def _list_irregular_entries(path: Path) -> list[str]:
    """Return the reserved top-level names in `path` that are symbolic links or have the wrong file type."""
    checks = dict.fromkeys(_RESERVED_FILES, Path.is_file) | dict.fromkeys(_RESERVED_DIRECTORIES, Path.is_dir)
    return [
        name
        for name, has_type in checks.items()
        if (entry := path / name).exists(follow_symlinks=False)
        and not has_type(entry, follow_symlinks=False)
        and entry.exists(follow_symlinks=False)  # A writer may have renamed it between the first two checks.
    ]


def _list_files(directory: Path) -> dict[str, bool]:
    """Map each name in `directory` to whether it is a regular file."""
    if not directory.is_dir():
        return {}
    with os.scandir(directory) as entries:
        return {entry.name: entry.is_file(follow_symlinks=False) for entry in entries}


def _read_findings(directory: Path) -> tuple[dict[str, Finding], set[str]]:
    """Return the findings by id, and the files that are damaged."""
    while True:
        files = _list_files(directory)
        names = sorted(name for name, is_regular in files.items() if is_regular and name.endswith(".json"))
        try:
            decoded = {name: _read_finding(directory, name) for name in names}
        except FileNotFoundError:
            continue  # A writer has merged it, perhaps into a finding that was already read.
        findings = [finding for finding in decoded.values() if finding]
        merged_ids = {alias for finding in findings for alias in finding.aliases}  # An interrupted merge leaves both.
        damaged = {f"{FINDINGS}/{name}" for name, is_valid in (files | decoded).items() if not is_valid}
        damaged |= _find_missing_records(directory, files.keys(), merged_ids)
        return {finding.id: finding for finding in findings if finding.id not in merged_ids}, damaged


def _find_missing_records(directory: Path, names: Collection[str], merged_ids: set[str]) -> set[str]:
    """Return the records that are absent although their reproducer or log is among `names`."""
    ids = {match[1] for match in map(_ATTACHMENT_NAME.fullmatch, names) if match} - merged_ids
    return {
        f"{FINDINGS}/{name}"
        for name in (f"{id}.json" for id in ids)
        # A writer renames the record last, so the staged file must be checked before the final one.
        if name not in names and not (directory / (name + PARTIAL_SUFFIX)).exists() and not (directory / name).exists()
    }


def _read_finding(directory: Path, name: str) -> Finding | None:
    try:
        with open(os.path.join(directory, name), "rb") as file:
            finding = serialization.decode_finding(file.read())
    except serialization.DamagedRecordError, PermissionError:
        return None
    # The paths of the other files derive from the id, so a mismatched id could point outside `directory`.
    return finding if name == f"{finding.id}.json" and finding.id not in finding.aliases else None
