"""Write access to a campaign directory. Stored findings stay intact if the writer is killed at any point."""

import errno
import re
import shutil
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from copy import replace
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from corpus import reproducer, serialization
from corpus.atomic_files import PARTIAL_SUFFIX, acquire_lock, write_atomically
from corpus.campaign import (
    CHECKPOINTS,
    FINDINGS,
    IGNORE_FILE,
    LOCK,
    MANIFEST,
    Campaign,
    is_campaign,
    read_manifest,
    require_regular_files,
)
from corpus.finding import Finding, FindingStatus, Occurrence, ReplayStatus, compute_finding_id
from corpus.ignore import IgnoreEntry
from corpus.stats import Stats
from fuzzer.case import Case, Failure, Verdict
from fuzzer.errors import ZerostepError
from fuzzer.plugins import get_plugin_module_names

MAX_RUNS = 400
MAX_VERSIONS = 50
MAX_LOG_BYTES = 64 << 10
_FLUSH_INTERVAL_SECONDS = 5.0
_SUFFIXES = ("json", "mlir", "log")


@contextmanager
def open_store(path: Path) -> Iterator[Store]:
    """Create or open the campaign directory `path`, and hold its exclusive write lock."""
    require_regular_files(path)
    if is_campaign(path):
        read_manifest(path)  # Reject a foreign directory before creating a lock file in it.
    elif path.exists():
        allowed_names = {LOCK, MANIFEST, MANIFEST + PARTIAL_SUFFIX, IGNORE_FILE, "lost+found"}
        if not path.is_dir() or any(entry.name not in allowed_names for entry in path.iterdir()):
            raise ZerostepError(f"{path} is neither empty nor a campaign directory. Specify another with --out.")
    path.mkdir(parents=True, exist_ok=True)
    with acquire_lock(path / LOCK):
        if not is_campaign(path):
            write_atomically({path / MANIFEST: serialization.encode_record(serialization.Manifest())}, sync=True)
        store = Store(path)
        try:
            yield store
        except BaseException as error:
            if isinstance(error, ZerostepError) and store.has_open_run and not store.latest_run.error:
                store.latest_run.error = str(error)
            with suppress(OSError, ZerostepError):
                store.flush()
            raise
        store.flush()


class Store(Campaign):
    """Created by `open_store`. Each `finding_id` parameter also accepts the id of a merged finding."""

    def __init__(self, path: Path) -> None:
        (path / FINDINGS).mkdir(exist_ok=True)
        _recover_staged_files(path / FINDINGS)
        super().__init__(path)
        self._finding_id_by_alias: dict[str, str] = {}
        for finding in self.findings.values():
            self._finding_id_by_alias |= dict.fromkeys(finding.all_ids, finding.id)
            self._delete_files(finding.aliases)
        self.has_open_run = False
        self._findings_before_fix: dict[str, Finding] = {}  # Previous records of those that this run marked fixed.
        self._dirty_ids: set[str] = set()
        self._last_flush_time = time.monotonic()

    def begin_run(
        self,
        target: str,
        version: str,
        *,
        flags: Sequence[str] = (),
        seed: int | None = None,
        passes: Iterable[str] | None = None,
        ignore: Iterable[IgnoreEntry] | None = None,
        action: str = "fuzz",
    ) -> None:
        """Start a run. If `passes` or `ignore` is None, the manifest keeps its stored value."""
        number = max([self.latest_run.number, *(finding.changed_in for finding in self.findings.values())]) + 1
        run = serialization.CampaignRun(
            number, action, _get_timestamp(), target, list(flags), version, seed, completed=False
        )
        self.has_open_run, self._findings_before_fix = True, {}
        self.manifest.runs = [*self.manifest.runs, run][-MAX_RUNS:]
        self.manifest.plugins = get_plugin_module_names()
        if passes is not None:
            self.manifest.passes = sorted(passes)
        if ignore is not None:
            self.manifest.ignore = list(ignore)
            self._index_ignores()
        self.flush()

    def complete_run(self) -> None:
        """Mark the run as completed. What earlier completed runs reported as new or regressed becomes known."""
        if self.has_open_run:
            self.latest_run.completed, self.has_open_run = True, False
            self.flush()

    def record_outage(self, seconds: float, reason: str) -> None:
        """Add `seconds` in which no case could run."""
        self.latest_run.outage_seconds += seconds
        self.latest_run.outage_reason = reason
        self._flush_if_due()

    def record_run_error(self, message: str) -> None:
        self.latest_run.error = message
        self.flush()

    def record_damaged_file(self, relative_path: str) -> None:
        self._damaged_files.add(relative_path)

    def add_stats(self, stats: Stats) -> None:
        """Add `stats`, the increment since the previous call, to the totals."""
        self.manifest.stats += stats
        self.latest_run.executions += stats.executions
        self.latest_run.seconds += stats.seconds
        self._flush_if_due()

    def get_finding(self, finding_id: str) -> Finding:
        return self.findings[self._finding_id_by_alias[finding_id]]

    def find_by_signature(self, signature: str) -> Finding | None:
        finding_id = compute_finding_id(signature)
        return self.get_finding(finding_id) if finding_id in self._finding_id_by_alias else None

    def record_failure(self, verdict: Verdict, command: Sequence[str], *, version: str = "") -> tuple[Finding, bool]:
        """Store a confirmed failure. Return its finding, and whether the finding was created.

        `version` is the version of the failing compiler, and defaults to that of the current run.
        """
        assert verdict.failure
        failure, case, version = verdict.failure, verdict.case, version or self.latest_run.version
        existing = self.find_by_signature(failure.signature)
        if not existing:
            created = _add_version_result(self._create_finding(failure, version), version, ReplayStatus.FAILS)
            return self._save_finding(created, failure, case, command), True
        finding = self._add_occurrences(existing, 1, version)
        if self._is_better_case(verdict, existing, version):
            finding = replace(_add_version_result(finding, version, ReplayStatus.FAILS), reduced=False)
            return self._save_finding(finding, failure, case, command), False
        return self._update_record(finding), False

    def record_log(self, failure: Failure) -> tuple[Finding, bool]:
        """Store a failure that has a log but no program. Return its finding, and whether the finding was created."""
        if existing := self.find_by_signature(failure.signature):
            finding = self._add_occurrences(existing, 1, "")
            replaces_truncated_log = not finding.command and len(failure.stack) > len(finding.stack)
            return self._save_finding(finding, failure) if replaces_truncated_log else self._update_record(
                finding
            ), False
        return self._save_finding(self._create_finding(failure, ""), failure), True

    def count_occurrences(self, finding_id: str, increment: int = 1) -> None:
        """Add `increment` to the occurrence count. The next flush writes it to disk."""
        self._update_record(self._add_occurrences(self.get_finding(finding_id), increment, self.latest_run.version))

    def replace_case(
        self, finding_id: str, verdict: Verdict, command: Sequence[str], *, reduced: bool = True
    ) -> Finding:
        """Replace a finding's case with a confirmed, smaller one. Return the finding, merged with any duplicate."""
        assert verdict.failure
        failure, case = verdict.failure, verdict.case
        finding, duplicate = self.get_finding(finding_id), self.find_by_signature(failure.signature)
        if duplicate and duplicate.id != finding.id:
            stored_program = reproducer.strip_header(self.read_reproducer(duplicate))
            is_usable = duplicate.last_change is not FindingStatus.FIXED and not self.is_reproducer_damaged(duplicate)
            if duplicate.reduced and is_usable and 0 < len(stored_program) <= len(case.program.text):
                # The duplicate's case is no larger, so it is stored under whichever id the merge keeps.
                failure, case = self.load_failure(duplicate), self.load_case(duplicate)
                command, reduced = duplicate.command or (), True
            return self._merge_findings(finding, duplicate, failure, case, command, reduced)
        return self._save_finding(replace(finding, reduced=reduced), failure, case, command)

    def add_signature(self, finding_id: str, signature: str) -> None:
        """Map `signature` to the finding, unless it already maps to a finding."""
        if not self.find_by_signature(signature):
            finding = self.get_finding(finding_id)
            self._finding_id_by_alias[compute_finding_id(signature)] = finding.id
            self._update_record(replace(finding, signatures=(*finding.signatures, signature)))

    def record_replay(
        self,
        finding_id: str,
        version: str,
        result: ReplayStatus,
        *,
        update: bool,
        dedup_key: str = "",
        reproduction_rate: tuple[int, int] = (1, 1),
    ) -> None:
        """Record `result` for compiler `version` and, if `update` is true, change the finding's status.

        The reproduction rate is (failures, attempts).
        """
        if result is ReplayStatus.DAMAGED:
            return
        finding = _add_version_result(self.get_finding(finding_id), version, result)
        if update and result is ReplayStatus.FAILS:
            finding = self._add_occurrences(finding, 0, version)
            finding = replace(
                finding,
                dedup_key=dedup_key or finding.dedup_key,
                reproduced=reproduction_rate[0],
                attempts=reproduction_rate[1],
            )
        elif update and result is ReplayStatus.DIFFERS and finding.last_change is FindingStatus.FIXED:
            finding = replace(finding, last_change=FindingStatus.REGRESSED, changed_in=self.latest_run.number)
        elif (
            update
            and result in (ReplayStatus.PASSES, ReplayStatus.DECLINED)
            and finding.last_change is not FindingStatus.FIXED
        ):
            self._findings_before_fix[finding.id] = finding
            finding = replace(finding, last_change=FindingStatus.FIXED, changed_in=self.latest_run.number)
        self._update_record(finding)

    def read_checkpoint(self, name: str) -> bytes | None:
        path = self.path / CHECKPOINTS / name
        return path.read_bytes() if path.exists() else None

    def write_checkpoint(self, name: str, data: bytes) -> None:
        with suppress(OSError):  # A full disk is an error only when a finding cannot be written.
            (self.path / CHECKPOINTS).mkdir(exist_ok=True)
            write_atomically({self.path / CHECKPOINTS / name: data})

    def flush(self) -> None:
        self._last_flush_time = time.monotonic()
        for finding_id in sorted(self._dirty_ids & self.findings.keys()):
            self._write_record(self.findings[finding_id])
        self._dirty_ids.clear()
        self._write_files({self.path / MANIFEST: serialization.encode_record(self.manifest)}, sync=True)

    def _flush_if_due(self) -> None:
        if time.monotonic() - self._last_flush_time > _FLUSH_INTERVAL_SECONDS:
            self.flush()

    def _is_better_case(self, verdict: Verdict, existing: Finding, version: str) -> bool:
        """Whether the case of `verdict` should replace the stored case of `existing`."""
        assert verdict.failure
        stored_program = reproducer.strip_header(self.read_reproducer(existing))
        still_fails = existing.versions.get(version, ReplayStatus.FAILS) is ReplayStatus.FAILS
        is_usable = still_fails and existing.last_change is not FindingStatus.FIXED
        if not stored_program or not is_usable or self.is_reproducer_damaged(existing):
            return True
        if verdict.failure.evidence > Failure(existing.kind, existing.dedup_key).evidence:
            return True
        return not existing.reduced and len(reproducer.strip_header(verdict.case.program.text)) < len(stored_program)

    def _create_finding(self, failure: Failure, version: str) -> Finding:
        assert failure.signature, "only a confirmed failure is stored"
        now = Occurrence(_get_timestamp(), version)
        # The files of a damaged record keep their id, so that its reduced reproducer is not overwritten.
        ids = (compute_finding_id(failure.signature + "+" * attempt) for attempt in count())
        finding_id = next(id for id in ids if not any(self._get_file_path(id, suffix).exists() for suffix in _SUFFIXES))
        return Finding(finding_id, failure.kind, (), first_seen=now, last_seen=now, changed_in=self.latest_run.number)

    def _add_occurrences(self, finding: Finding, increment: int, version: str) -> Finding:
        finding = replace(
            finding,
            occurrence_count=finding.occurrence_count + increment,
            last_seen=Occurrence(_get_timestamp(), version),
        )
        if finding.last_change is FindingStatus.FIXED and version:  # A log has no version, so proves no regression.
            if previous := self._findings_before_fix.get(finding.id):  # Only the reproducer was fixed, not the bug.
                return replace(finding, last_change=previous.last_change, changed_in=previous.changed_in)
            return replace(finding, last_change=FindingStatus.REGRESSED, changed_in=self.latest_run.number)
        return finding

    def _update_record(self, finding: Finding) -> Finding:
        status_changed = finding.last_change is not self.findings[finding.id].last_change
        self.findings[finding.id] = finding
        if status_changed:
            self._write_record(finding)
        else:
            self._dirty_ids.add(finding.id)
            self._flush_if_due()
        return finding

    def _save_finding(
        self, finding: Finding, failure: Failure, case: Case | None = None, command: Sequence[str] = ()
    ) -> Finding:
        finding = replace(
            finding,
            kind=failure.kind,
            signatures=tuple(dict.fromkeys((failure.signature, *finding.signatures))),
            title=failure.title,
            blamed_pass=failure.blamed_pass,
            dedup_key=failure.dedup_key,
            stack=failure.stack,
            mismatch=failure.mismatch,
            command=tuple(command) or None,
            pipeline=str(case.pipeline) if case else "",
        )
        contents = {self._get_file_path(finding.id, "log"): _truncate_log(failure.log.encode(errors="replace"))}
        if case:
            text = reproducer.render_text(case.program, command, failure)
            contents[self._get_file_path(finding.id, "mlir")] = text.encode(errors="replace")
            finding = replace(finding, program_length=len(reproducer.strip_header(re.sub(r"\r\n?", "\n", text))))
        # The record is written last, because it commits the finding.
        contents[self._get_file_path(finding.id, "json")] = serialization.encode_record(finding)
        self._dirty_ids.discard(finding.id)  # After an interrupt here, a flush must not restore the old record.
        self._write_files(contents, sync=True)
        self.findings[finding.id] = finding
        self._finding_id_by_alias.update(dict.fromkeys(finding.all_ids, finding.id))
        return finding

    def _merge_findings(
        self, finding: Finding, duplicate: Finding, failure: Failure, case: Case, command: Sequence[str], reduced: bool
    ) -> Finding:
        # Keep the older id, because users may already refer to it.
        older, newer = sorted((duplicate, finding), key=lambda candidate: candidate.first_seen.time)
        merged = replace(
            self._add_occurrences(older, newer.occurrence_count, self.latest_run.version),
            signatures=older.signatures + newer.signatures,
            aliases=(*older.aliases, newer.id, *newer.aliases),
            versions=newer.versions | older.versions,
            reduced=reduced,
        )
        merged = _add_version_result(merged, self.latest_run.version, ReplayStatus.FAILS)
        merged = self._save_finding(merged, failure, case, command)
        del self.findings[newer.id]
        self._delete_files([newer.id])
        return merged

    def _delete_files(self, ids: Iterable[str]) -> None:
        for finding_id in filter(str.isalnum, ids):
            for suffix in _SUFFIXES:
                self._get_file_path(finding_id, suffix).unlink(missing_ok=True)

    def _get_file_path(self, finding_id: str, suffix: str) -> Path:
        return self.path / FINDINGS / f"{finding_id}.{suffix}"

    def _write_record(self, finding: Finding) -> None:
        self._write_files({self._get_file_path(finding.id, "json"): serialization.encode_record(finding)})

    def _write_files(self, contents: Mapping[Path, bytes], *, sync: bool = False) -> None:
        for is_last_attempt in (False, True):
            try:
                return write_atomically(contents, sync=sync)
            except OSError as error:
                if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                    raise
                if is_last_attempt:
                    raise ZerostepError(
                        f"cannot write to {self.path}: {error.strerror}. The findings stored so far are safe. "
                        "Free disk space, and run again to resume."
                    ) from None
                shutil.rmtree(self.path / CHECKPOINTS, ignore_errors=True)  # Checkpoints are optional.


def _recover_staged_files(directory: Path) -> None:
    """Finish or roll back interrupted writes. A record is staged last, so a complete one implies complete files."""
    staged_records = directory.glob(f"*.json{PARTIAL_SUFFIX}")
    complete_ids = {path.name.partition(".")[0] for path in staged_records if path.read_bytes().endswith(b"\n}\n")}
    for path in sorted(directory.glob(f"*{PARTIAL_SUFFIX}"), reverse=True):  # Reverse order renames the record last.
        if path.name.partition(".")[0] in complete_ids:
            path.replace(path.with_suffix(""))
        else:
            path.unlink()


def _add_version_result(finding: Finding, version: str, result: ReplayStatus) -> Finding:
    if not version:
        return finding
    others = [item for item in finding.versions.items() if item[0] != version]
    return replace(finding, versions=dict([*others, (version, result)][-MAX_VERSIONS:]))


def _truncate_log(log: bytes) -> bytes:
    """Keep both ends of an oversized log, because the error is at one of them."""
    return log if len(log) <= MAX_LOG_BYTES else log[: MAX_LOG_BYTES // 2] + b"\n[...]\n" + log[-MAX_LOG_BYTES // 2 :]


def _get_timestamp() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")
