"""Parses one failing outcome, and computes its deduplication key, which is cheap and valid for one build."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from fuzzer.case import ExitKind, Failure, FailureKind, Outcome
from fuzzer.execution.diagnostics import normalize_message, strip_op_names
from fuzzer.targets.logs import CrashLog, parse_log
from fuzzer.triage.stacks import SIGNATURE_FRAME_COUNT, Stack, analyze_stack, format_frame, shorten_name
from fuzzer.triage.verifier_errors import get_violated_rule

CORRUPT_HEAP = "corrupt heap"

_KIND_BY_STATUS = {
    ExitKind.CRASHED: FailureKind.CRASH,
    ExitKind.INVALID_OUTPUT: FailureKind.INVALID_OUTPUT,
    ExitKind.TIMED_OUT: FailureKind.HANG,
    ExitKind.OUT_OF_MEMORY: FailureKind.OUT_OF_MEMORY,
}
_UNSYMBOLIZED_FRAME_COUNT = 8  # Enough to get past the shared functions that build an op.


@dataclass(frozen=True, slots=True)
class FailureInfo:
    kind: FailureKind
    outcome: Outcome
    crash: CrashLog
    stack: Stack

    @property
    def message(self) -> str:
        """The message without the parts that depend on the program."""
        if self.kind is FailureKind.INVALID_OUTPUT:
            return get_violated_rule(self.outcome.log)
        pattern, text = self.crash.pattern, self.crash.message
        if not pattern or pattern.out_of_memory:
            return ""
        if not (text or pattern.label):
            line = "" if self.stack.frames else self.crash.last_output_line
            return line and normalize_message(re.split(r"[,:] ", line)[0]).strip(" ^~")
        if pattern.label == "assertion":
            return f"assertion: {text[:200]}"
        # Op lists are removed first, because truncation would leave a long one unclosed.
        text = strip_op_names(normalize_message(re.sub(r"\{[^{}]*\}", "{}", text)))
        return f"{pattern.label}: {text}" if pattern.label else text

    @property
    def source_name(self) -> str:
        """The function, or else the file, that the message names."""
        location = self.crash.source_location
        return shorten_name(location.name) or PurePosixPath(location.file).name

    @property
    def has_corrupt_heap(self) -> bool:
        is_reported = bool(self.crash.pattern and self.crash.pattern.corrupt_heap)
        return self.kind is FailureKind.CRASH and (is_reported or (self.stack.is_in_allocator and not self.message))

    @property
    def has_no_stack(self) -> bool:
        return self.kind is FailureKind.CRASH and not self.stack.frames

    @property
    def is_killed(self) -> bool:
        """Whether the process was killed at a resource limit, so that its stack is an arbitrary sample."""
        return self.kind is FailureKind.HANG or (
            self.kind is FailureKind.OUT_OF_MEMORY and not self.crash.out_of_memory
        )

    @property
    def is_location_independent(self) -> bool:
        """Whether the stack is unrelated to the bug, which the blamed pass identifies instead."""
        if self.is_killed or self.has_corrupt_heap or self.kind is FailureKind.INVALID_OUTPUT:
            return True
        return self.stack.is_in_verifier_or_printer or not self.stack.significant_frames

    @property
    def is_identified_by_stack(self) -> bool:
        """Whether named frames distinguish the bug from others, without the pass or the pattern."""
        stack = self.stack
        has_enough_names = stack.is_in_unnamed_callee or len(stack.signature_names) == SIGNATURE_FRAME_COUNT
        return (stack.has_entry_point or has_enough_names) and not self.is_location_independent

    @property
    def symptom_key(self) -> str:
        """The deduplication key without the blamed pass."""
        stack, top_frames = self.stack, self.stack.frames[:_UNSYMBOLIZED_FRAME_COUNT]
        if self.is_killed:
            parts = []
        elif self.has_corrupt_heap:
            parts = [CORRUPT_HEAP]
        elif stack.recursive_frames:
            parts = ["overflow", *sorted(map(format_frame, stack.recursive_frames))[:_UNSYMBOLIZED_FRAME_COUNT]]
        elif stack.is_in_verifier_or_printer:
            parts = ["checker", *stack.signature_names[:1]]
        elif top_frames and not any(frame.name for frame in top_frames):
            parts = [self.message, *map(format_frame, top_frames)]
        elif stack.significant_frames:
            parts = [self.message, *map(format_frame, stack.significant_frames[:SIGNATURE_FRAME_COUNT])]
        else:
            parts = [self.message, stack.shared_callee, self.source_name]
        return "|".join([self.kind, *filter(None, parts)])

    def build_dedup_key(self, blamed_pass: str) -> str:
        if blamed_pass and self.kind is FailureKind.CRASH and self.stack.is_in_verifier_or_printer:
            return f"{self.kind}|checker@{blamed_pass}"  # Which check reads a freed value varies between runs.
        return f"{self.symptom_key}@{blamed_pass}" if self.is_location_independent else self.symptom_key


def get_symptom_key(failure: Failure) -> str:
    """The inverse of `FailureInfo.build_dedup_key`, except for a crash in the verifier or printer."""
    return failure.dedup_key.removesuffix(f"@{failure.blamed_pass}")


def parse_failure(outcome: Outcome) -> FailureInfo | None:
    if not (kind := _KIND_BY_STATUS.get(outcome.status)):
        return None
    crash = CrashLog() if kind is FailureKind.INVALID_OUTPUT else parse_log(outcome.log)
    kind = FailureKind.SANITIZER if crash.sanitizer and kind is FailureKind.CRASH else kind
    return FailureInfo(kind, outcome, crash, analyze_stack(crash.frames))


def parse_log_failure(log: str) -> FailureInfo | None:
    """Parse a log whose exit status is unknown."""
    crash = parse_log(log)
    status = ExitKind.OUT_OF_MEMORY if crash.out_of_memory else ExitKind.CRASHED
    return parse_failure(Outcome(status, log=log)) if crash else None
