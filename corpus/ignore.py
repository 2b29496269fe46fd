"""The ignore file, which suppresses known findings."""

import re
import tomllib
from fnmatch import fnmatchcase
from pathlib import Path

import msgspec
from msgspec import Struct, field

from corpus.finding import ID_LENGTH, Finding, compute_finding_id
from fuzzer.case import FailureKind
from fuzzer.errors import ZerostepError

_SYNTAX_HINT = (
    'expected `[[ignore]]` with `reason = "..."`, an `id`, `signature`, `kind` or `blamed`, and an optional `link`'
)
_ID_PATTERN = re.compile(f"[0-9a-f]{{{ID_LENGTH}}}")


class IgnoreEntry(Struct, frozen=True):
    """An entry that matches one finding by `id` or `signature`, or many findings by `kind` and `blamed`."""

    id: str = field(name="id", default="")
    signature: str = field(name="signature", default="")
    reason: str = field(name="reason", default="")
    link: str = field(name="link", default="")
    kind: str = field(name="kind", default="")
    blamed: str = field(name="blamed", default="")  # A pass name or a glob pattern.

    @property
    def finding_ids(self) -> set[str]:
        """The finding ids that this entry matches."""
        return {self.id, self.signature and compute_finding_id(self.signature)} - {""}

    def matches_pattern(self, finding: Finding) -> bool:
        if not (self.kind or self.blamed):
            return False
        return self.kind in ("", finding.kind) and fnmatchcase(finding.blamed_pass, self.blamed or "*")


def read_ignore_file(path: Path) -> tuple[IgnoreEntry, ...]:
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise ZerostepError(f"{path} is not TOML ({error}); {_SYNTAX_HINT}") from None
    entries = document.pop("ignore", [])
    if document or not isinstance(entries, list):
        raise ZerostepError(f"{path}: `{next(iter(document), 'ignore')}` is not a list of entries; {_SYNTAX_HINT}")
    for number, entry in enumerate(entries, 1):
        if problem := _validate_entry(entry):
            raise ZerostepError(f"{path}: entry {number} {problem}; {_SYNTAX_HINT}")
    return tuple(msgspec.convert(entry, IgnoreEntry) for entry in entries)


def _validate_entry(entry: object) -> str:
    """Return a description of the first error in `entry`, or an empty string."""
    if not isinstance(entry, dict):
        return "is not a table"
    for name, value in entry.items():
        if name not in (known_field.encode_name for known_field in msgspec.structs.fields(IgnoreEntry)):
            return f"has the unknown key `{name}`"
        if not isinstance(value, str):
            return f"needs quotes around its `{name}`"
    ignore = msgspec.convert(entry, IgnoreEntry)
    has_id, has_pattern = bool(ignore.finding_ids), bool(ignore.kind or ignore.blamed)
    if not has_id and not has_pattern:
        return "names no finding"
    if has_id and has_pattern:
        return "names one finding, so it can have neither `kind` nor `blamed`"
    if not ignore.reason:
        return "has no reason"
    if ignore.id and not _ID_PATTERN.fullmatch(ignore.id):
        return f"needs all {ID_LENGTH} digits of its `id`"
    if ignore.kind and ignore.kind not in list(FailureKind):
        return f"has a `kind` that is none of {', '.join(FailureKind)}"
    return ""
