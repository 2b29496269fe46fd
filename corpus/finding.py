"""The stored record of one bug, with its history."""

import hashlib
from enum import StrEnum
from typing import Annotated

from msgspec import Meta, Struct, field

from fuzzer.case import FailureKind, Mismatch

ID_LENGTH = 10


class FindingStatus(StrEnum):
    """A finding's status, most urgent first."""

    NEW = "new"
    REGRESSED = "regressed"
    FIXED = "fixed"
    KNOWN = "known"
    IGNORED = "ignored"


NEW_OR_REGRESSED = (FindingStatus.NEW, FindingStatus.REGRESSED)


class ReplayStatus(StrEnum):
    """The result of running a reproducer on one compiler."""

    FAILS = "fails"
    PASSES = "passes"
    DIFFERS = "differs"  # It fails with a different signature.
    REJECTED = "rejected"  # The compiler cannot read the program or the pipeline.
    INCONCLUSIVE = "inconclusive"
    DECLINED = "declined"  # A pass reported an error diagnostic, so the reproducer neither fails nor compiles.
    DAMAGED = "damaged"  # The reproducer is missing or truncated, and was not run.


class Occurrence(Struct, frozen=True):
    time: str = field(name="time", default="")  # ISO 8601, in UTC.
    version: str = field(name="version", default="")


class Finding(Struct, frozen=True):
    """Each `name` is a stored key, and must not change."""

    id: str = field(name="id")
    kind: FailureKind = field(name="kind")
    # All signatures of this bug. The first belongs to the stored case.
    signatures: Annotated[tuple[str, ...], Meta(min_length=1)] = field(name="signatures")
    title: str = field(name="title", default="")
    blamed_pass: str = field(name="blamed", default="")
    dedup_key: str = field(name="key", default="")
    stack: tuple[str, ...] = field(name="stack", default=())
    mismatch: Mismatch | None = field(name="mismatch", default=None)
    command: tuple[str, ...] | None = field(name="command", default=None)  # None if it is known only from a log.
    pipeline: str = field(name="pipeline", default="")  # Stored separately: flags in `command` may look like passes.
    program_length: int = field(name="program_length", default=0)  # Detects a truncated reproducer. 0 if unknown.
    reduced: bool = field(name="reduced", default=False)
    occurrence_count: Annotated[int, Meta(ge=0)] = field(name="count", default=1)
    aliases: tuple[str, ...] = field(name="aliases", default=())
    first_seen: Occurrence = field(name="first_seen", default=Occurrence())
    last_seen: Occurrence = field(name="last_seen", default=Occurrence())
    last_change: FindingStatus = field(name="last_change", default=FindingStatus.NEW)  # Never KNOWN or IGNORED.
    changed_in: int = field(name="changed_in", default=0)  # The number of the run that set `last_change`.
    reproduced: int = field(name="reproduced", default=0)  # Out of `attempts`, in the latest replay that failed.
    attempts: int = field(name="attempts", default=0)
    versions: dict[str, ReplayStatus] = field(name="versions", default_factory=dict)  # In the order of the last replay.

    @property
    def all_ids(self) -> set[str]:
        """The id, the aliases, and the id that each signature would get in a new campaign."""
        return {self.id, *self.aliases, *map(compute_finding_id, self.signatures)}

    @property
    def is_flaky(self) -> bool:
        return self.reproduced < self.attempts


def compute_finding_id(signature: str) -> str:
    return hashlib.sha256(signature.encode(errors="replace")).hexdigest()[:ID_LENGTH]
