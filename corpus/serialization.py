"""The JSON files of a campaign directory. Decoding checks types, skips unknown keys and fills in missing ones."""

import json
from collections import Counter
from datetime import datetime

import msgspec
from msgspec import Struct, field

from corpus.finding import Finding
from corpus.ignore import IgnoreEntry
from corpus.stats import Stats
from fuzzer.case import Pipeline
from fuzzer.errors import ZerostepError

FORMAT = 1


class DamagedRecordError(Exception):
    """The bytes are not a valid record."""


class CampaignRun(Struct):
    """One `fuzz`, `triage` or `replay --update`. Each `name` is a stored key, and must not change."""

    number: int = field(name="number", default=0)
    action: str = field(name="action", default="fuzz")  # Or "triage" or "replay".
    started: str = field(name="started", default="")
    target: str = field(name="target", default="")
    flags: list[str] = field(name="flags", default_factory=list)
    version: str = field(name="version", default="")
    seed: int | None = field(name="seed", default=None)
    executions: int = field(name="executions", default=0)
    seconds: float = field(name="seconds", default=0.0)
    completed: bool = field(name="completed", default=True)  # It ended without error or interrupt, and reported.
    error: str = field(name="error", default="")
    outage_seconds: float = field(name="outage_seconds", default=0.0)  # Time in which no case could run.
    outage_reason: str = field(name="outage_reason", default="")


class Manifest(Struct):
    format: int = field(name="format", default=FORMAT)
    runs: list[CampaignRun] = field(name="runs", default_factory=list)
    stats: Stats = field(name="stats", default_factory=Stats)  # Totals of all runs.
    passes: list[str] = field(name="passes", default_factory=list)  # The passes available to the latest `fuzz`.
    ignore: list[IgnoreEntry] = field(name="ignore", default_factory=list)
    plugins: list[str] = field(name="plugins", default_factory=list)  # Module names, as of the latest run.


class _FormatVersion(Struct):
    format: int


def encode_record(record: Finding | Manifest) -> bytes:
    # The standard library writes the JSON, since msgspec rejects the lone surrogates of undecodable file names.
    return json.dumps(msgspec.to_builtins(record), indent=1).encode() + b"\n"


def decode_format_version(data: bytes) -> int:
    return _decode_record(data, _FormatVersion).format


def decode_manifest(data: bytes) -> Manifest:
    manifest = _decode_record(data, Manifest)
    _check_times(*(run.started for run in manifest.runs))
    return manifest


def decode_finding(data: bytes) -> Finding:
    finding = _decode_record(data, Finding)
    _check_times(finding.first_seen.time, finding.last_seen.time)
    if finding.command:
        try:
            Pipeline.parse(finding.pipeline)
        except ZerostepError as error:
            raise DamagedRecordError(str(error)) from None
    return finding


def _decode_record[T](data: bytes, record_type: type[T]) -> T:
    try:
        return msgspec.convert(json.loads(data), record_type, dec_hook=_decode_counter)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise DamagedRecordError(str(error)) from None


def _decode_counter(_: type, counts: object) -> Counter[str]:
    return Counter(msgspec.convert(counts, dict[str, int]))


def _check_times(*times: str) -> None:
    try:
        for time in filter(None, times):
            datetime.fromisoformat(time)
    except ValueError as error:
        raise DamagedRecordError(str(error)) from None
