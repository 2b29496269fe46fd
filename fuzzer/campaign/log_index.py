"""Matches a crash log to the finding that has the same bug, with no program to rerun."""

import re
import shlex
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from corpus import lit
from fuzzer.case import Failure
from fuzzer.errors import ZerostepError
from fuzzer.triage.failure_info import FailureInfo, parse_log_failure
from fuzzer.triage.signature import describe_failure
from fuzzer.triage.stacks import get_page_offsets

_NOT_A_PASS = re.compile(r"o$|(mlir|verify|allow|debug|emit|load|no|dump|irdl)\b")
_MIN_UNSYMBOLIZED_MATCH_DEPTH = 4
_MAX_BUCKET_SIZE = 256  # Bounds the comparisons for one log.

type _StackKey = tuple[str | int, ...]


@dataclass(frozen=True)
class ParsedCrashLog:
    info: FailureInfo
    logged_pass: str  # The pass of the logged command line, if it has exactly one.

    @cached_property
    def failure(self) -> Failure:
        stack = self.info.stack
        return describe_failure(
            self.info, blamed_pass=self.logged_pass if stack.is_in_pass or stack.is_unsymbolized else ""
        )

    @cached_property
    def offsets(self) -> tuple[int, ...]:
        """The page offsets of all frames, including those of the signal handler."""
        return get_page_offsets(self.info.crash.frames)

    def get_stack_keys(self, depth: int) -> list[_StackKey]:
        """Return the keys that this log shares with a copy that is truncated after `depth` frames."""
        crash = self.info.crash
        if not depth and not (crash.message and crash.arguments):
            return []
        # Frames above the crash site are common to many bugs, so with only those the pass must agree too.
        site_offsets = get_page_offsets(self.info.stack.significant_frames[:1])
        reaches_site = bool(site_offsets) and site_offsets[0] in self.offsets[:depth]
        key: _StackKey = self.info.kind, crash.message, crash.source_location.name, *self.offsets[:depth]
        return [(*key, self.logged_pass), key] if reaches_site else [(*key, self.logged_pass)]

    @property
    def whole_stack_keys(self) -> list[_StackKey]:
        return self.get_stack_keys(len(self.offsets))

    @property
    def stack_prefix_keys(self) -> list[_StackKey]:
        """Longest first."""
        return [key for depth in reversed(range(len(self.offsets))) for key in self.get_stack_keys(depth)]


def parse_crash_log(log: str) -> ParsedCrashLog | None:
    info = parse_log_failure(log)
    return ParsedCrashLog(info, _get_only_pass(info.crash.arguments)) if info else None


class LogIndex:
    """Maps the logs that were added to the ids of their findings."""

    def __init__(self) -> None:
        self._id_by_signature: dict[str, str] = {}
        self._logs_by_top_frame: defaultdict[_StackKey, dict[_StackKey, tuple[ParsedCrashLog, str]]] = defaultdict(dict)
        self._id_by_stack_prefix: dict[_StackKey, str] = {}
        self._id_by_extensible_stack: dict[_StackKey, str] = {}
        self._extended_ids: set[str] = set()

    def add_log(self, log: ParsedCrashLog, finding_id: str, *, is_extensible: bool = False) -> None:
        """`is_extensible` means that `log` is all that the finding has, so a longer copy of it is the same bug."""
        self._id_by_signature.setdefault(log.failure.signature, finding_id)
        bucket = self._logs_by_top_frame[_get_top_frame_key(log)]
        if log.info.stack.offsets and len(bucket) < _MAX_BUCKET_SIZE:
            bucket.setdefault((log.failure.signature, *log.info.stack.offsets), (log, finding_id))
        for key in log.stack_prefix_keys:
            self._id_by_stack_prefix.setdefault(key, finding_id)
        if is_extensible:
            self._id_by_extensible_stack |= dict.fromkeys(log.whole_stack_keys, finding_id)

    def find_finding_id(self, log: ParsedCrashLog) -> str | None:
        """Return the id of the finding that `log` belongs to. A truncated log extends to only one longer log."""
        bucket = self._logs_by_top_frame.get(_get_top_frame_key(log), {})
        scores = [(_count_matching_frames(log, other), finding_id) for other, finding_id in bucket.values()]
        score, finding_id = max(scores, key=lambda pair: pair[0], default=(0, ""))
        if score:
            return finding_id
        if known_id := next(filter(None, map(self._id_by_stack_prefix.get, log.whole_stack_keys)), None):
            return known_id
        if known_id := self._id_by_signature.get(log.failure.signature):
            return known_id
        for known_id in map(self._id_by_extensible_stack.get, log.stack_prefix_keys):
            if known_id and known_id not in self._extended_ids:
                self._extended_ids.add(known_id)
                return known_id
        return None


def _get_top_frame_key(log: ParsedCrashLog) -> _StackKey:
    return log.info.kind, log.info.message, *log.info.stack.offsets[:1]


def _count_matching_frames(first: ParsedCrashLog, second: ParsedCrashLog) -> int:
    """Return how many top frames have equal page offsets, or 0 if too few do to show one bug in one build."""
    infos = first.info, second.info
    pairs = zip(first.info.stack.offsets, second.info.stack.offsets, strict=False)
    depth = next(index for index, (left, right) in enumerate([*pairs, (0, 1)]) if left != right)
    site_depths = [
        info.stack.significant_offset_count
        for info in infos
        if not info.stack.is_unsymbolized and not info.is_location_independent
    ]
    if site_depths:
        return depth if depth >= max(site_depths) > 0 else 0
    blamed_passes = {first.failure.blamed_pass, second.failure.blamed_pass} - {""}
    return depth if len(blamed_passes) <= 1 and depth >= _MIN_UNSYMBOLIZED_MATCH_DEPTH else 0


def _get_only_pass(arguments: str) -> str:
    with suppress(ValueError, ZerostepError):
        settings = lit.read_flags(shlex.split(arguments)[1:], ())
        flags = (word.lstrip("-").partition("=")[0] for word in settings.others if word.startswith("-"))
        names = {step.name for step in settings.pipeline.passes} or {n for n in flags if not _NOT_A_PASS.match(n)}
        if len(names) == 1:
            return names.pop()
    return ""
