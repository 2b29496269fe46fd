"""Computes a failure's title and its signature, which is stable across builds."""

import re
from dataclasses import dataclass

from fuzzer.case import Failure, FailureKind
from fuzzer.execution.diagnostics import get_first_error
from fuzzer.targets.profiles import mlir_frames, mlir_verifier
from fuzzer.targets.profiles.mlir_passes import FOLDING_PASS
from fuzzer.targets.target import ActionTrace
from fuzzer.triage.failure_info import CORRUPT_HEAP, FailureInfo
from fuzzer.triage.stacks import Stack, format_frame, is_shared, shorten_name
from fuzzer.triage.verifier_errors import get_cause_and_rule, has_freed_value

_BROKEN_IR = "broken IR"
_DIVISION_SIGNAL = "SIGFPE"
_SEPARATOR = re.compile(r"(?<![| ])\|(?!\|)")  # Excludes the C++ operators in an assertion.
# Folding loops on a value that is its own operand, which only a graph region or a dead cycle of blocks can contain.
_BRANCH = re.compile(r"^[^/\n]*[^\s{/] *\^\w", re.M)
_STORED_FRAME_COUNT = 12
_MAX_TITLE_LENGTH = 100


@dataclass(frozen=True, slots=True)
class Signature:
    """Identifies a bug across builds. A finding's id is a hash of `str(signature)`, so that text must not change.

    | Kind           | `cause`                          | `details`                                   |
    |----------------|----------------------------------|---------------------------------------------|
    | wrong result   | a pass, or `fold`                | op names                                    |
    | invalid output | a pass, or `partial conversion`  | the verifier rule                           |
    | memory error   | `broken IR` or `corrupt heap`    | the pass                                    |
    | other crash    | empty                            | the message, functions, and pattern or pass |
    | resource limit | empty                            | the repeating patterns, or the pass         |
    """

    kind: FailureKind
    cause: str = ""
    details: tuple[str, ...] = ()

    @classmethod
    def parse(cls, text: str) -> Signature:
        """Return the signature whose `str()` is `text`. Stored text of any other form matches no comparison."""
        if text.startswith(f"{FailureKind.WRONG_RESULT}:"):
            cause, _, op_names = text.partition(":")[2].partition(":")
            return cls(FailureKind.WRONG_RESULT, cause, tuple(op_names.split(",")) if op_names else ())
        kind, *parts = _SEPARATOR.split(text)
        if kind not in FailureKind:
            return cls(FailureKind.CRASH, cause=text)
        if parts and (parts[0] in (CORRUPT_HEAP, _BROKEN_IR) or (kind == FailureKind.INVALID_OUTPUT and parts[1:])):
            return cls(FailureKind(kind), parts[0], tuple(parts[1:]))
        return cls(FailureKind(kind), details=tuple(parts))

    @property
    def crash_site(self) -> tuple[str, ...]:
        """The message of a crash, if any, and its first function, pattern or pass. Empty if there is no such name."""
        # Unlike a message, a name contains no space.
        ends = (end for end, detail in enumerate(self.details, 1) if " " not in detail and detail != _DIVISION_SIGNAL)
        return () if self.cause else self.details[: next(ends, 0)]

    def __str__(self) -> str:
        if self.kind is FailureKind.WRONG_RESULT:
            return f"{self.kind}:{self.cause}:{','.join(self.details)}".removesuffix(":")
        return "|".join(filter(None, [self.kind, self.cause, *self.details]))


def describe_failure(
    info: FailureInfo,
    *,
    dedup_key: str = "",
    blamed_pass: str = "",
    trace: ActionTrace | None = None,
    program_text: str = "",
    timeout: float = 0,
) -> Failure:
    """Return a complete failure. `blamed_pass`, `trace` and `program_text` count only if the log is insufficient.

    `timeout` is the limit, in seconds, that a hang exceeded. It appears only in the title.
    """
    trace = trace or ActionTrace()
    if info.kind is FailureKind.INVALID_OUTPUT:
        signature, title = _describe_invalid_output(info, blamed_pass, trace)
    elif info.is_killed:
        signature, title = _describe_resource_limit(info, blamed_pass, trace, program_text)
    else:
        signature, title = _describe_crash(info, blamed_pass, trace)
    if timeout and info.kind is FailureKind.HANG:
        title += f" (exceeded the {timeout:g} s timeout)"
    frames = tuple(map(format_frame, info.stack.frames[:_STORED_FRAME_COUNT]))
    return Failure(
        info.kind, dedup_key or info.symptom_key, str(signature), title, blamed_pass, info.outcome.log, frames
    )


def get_corruption_signatures(pass_name: str) -> list[str]:
    """Return the signatures of a pass that corrupts memory or IR. Only findings of release 0.2.0 have the first."""
    return [str(Signature(FailureKind.CRASH, cause, (pass_name,))) for cause in (CORRUPT_HEAP, _BROKEN_IR)]


def _describe_invalid_output(info: FailureInfo, blamed_pass: str, trace: ActionTrace) -> tuple[Signature, str]:
    log, rule = info.outcome.log, info.message
    title = f"{blamed_pass or 'the compiler'} emits invalid IR: {_truncate_title(get_first_error(log))}"
    if blamed_pass and has_freed_value(log):  # The verifier reports it on one run and crashes on it on the next.
        return Signature(FailureKind.CRASH, _BROKEN_IR, (blamed_pass,)), title
    if trace.folding or mlir_verifier.CONSTANT_VALUE_RULE.search(rule):
        return Signature(info.kind, FOLDING_PASS, (rule,)), title
    cause, rule = get_cause_and_rule(log, blamed_pass, rule)
    return Signature(info.kind, cause, (rule,)), title


def _describe_resource_limit(
    info: FailureInfo, blamed_pass: str, trace: ActionTrace, program_text: str
) -> tuple[Signature, str]:
    """A pattern or a fold hook loops in every pass that uses it, so the pass counts only if neither is known."""
    names = map(shorten_name, trace.repeating_patterns or [trace.active_pattern])
    title = f"{blamed_pass or 'the compiler'} {'hangs' if info.kind is FailureKind.HANG else 'runs out of memory'}"
    if patterns := tuple(dict.fromkeys(filter(None, names))):
        pattern_list = _truncate_title(", ".join(map(mlir_frames.strip_namespace, patterns)))
        return Signature(info.kind, details=patterns), f"{title} in {pattern_list}"
    if trace.folding:
        activity = "folding code with branches" if _BRANCH.search(program_text) else "folding"
        return Signature(info.kind, details=(activity,)), f"{title} while {activity}"
    return Signature(info.kind, details=(blamed_pass,)), title


def _describe_crash(info: FailureInfo, blamed_pass: str, trace: ActionTrace) -> tuple[Signature, str]:
    stack, pattern = info.stack, shorten_name(trace.active_pattern)
    if info.has_corrupt_heap:
        # A dangling value corrupts the heap in one program and crashes the verifier in another.
        signature = Signature(info.kind, _BROKEN_IR if blamed_pass else CORRUPT_HEAP, (blamed_pass,))
        return signature, f"{blamed_pass or 'the compiler'} corrupts the heap"
    if stack.recursive_frames:
        functions = (frame.name for frame in stack.recursive_frames if frame.name and not is_shared(frame))
        location = min(functions, default=pattern or blamed_pass)
        title = f"stack overflow in {mlir_frames.strip_namespace(location) or 'the compiler'}"
        return Signature(info.kind, details=("stack overflow", location)), title
    if blamed_pass and (stack.is_in_verifier_or_printer or (trace.between_passes and not stack.is_in_pattern)):
        title = f"{blamed_pass} leaves IR that crashes the verifier or the printer"
        return Signature(info.kind, _BROKEN_IR, (blamed_pass,)), title
    names = stack.signature_names or ([] if stack.frames else [info.source_name])
    location = next(filter(None, [*names, pattern, blamed_pass, stack.shared_callee]), "")
    title = _format_message(info) + (f" in {mlir_frames.strip_namespace(location)}" if location else "")
    return Signature(info.kind, details=_get_crash_details(info, names, blamed_pass, trace)), title


def _get_crash_details(info: FailureInfo, names: list[str], blamed_pass: str, trace: ActionTrace) -> tuple[str, ...]:
    stack, pattern = info.stack, shorten_name(trace.active_pattern)
    is_caller_independent = _is_caller_independent(info)
    # A pattern has the same name in the stack as in the trace, which is the only source if the stack is corrupt.
    functions = [name.removesuffix(mlir_frames.PATTERN_METHOD_SUFFIX) for name in names]
    details = [info.message, *functions[: 1 if is_caller_independent else None]]
    if not info.is_identified_by_stack and not is_caller_independent:
        is_in_fold_hook = trace.folding and (info.has_no_stack or (stack.frames and stack.is_unsymbolized))
        details.append(pattern or ("folding" if is_in_fold_hook else blamed_pass))
    if not stack.crash_function:
        # In a direct callee of a named function, the op that was being built is only the next user of a null value.
        is_callee_arbitrary = stack.shared_callee.rpartition("::")[2] in ("", *mlir_frames.OP_BUILDER_METHODS)
        if not (names and stack.is_in_unnamed_callee and is_callee_arbitrary):
            # Without any names, the count would include the frames of whichever pass applied the pattern.
            details += [stack.shared_callee, "" if pattern and stack.is_unsymbolized else _format_unnamed_count(stack)]
        if info.outcome.signal == _DIVISION_SIGNAL:  # One memory error can raise any of the other signals.
            details.append(_DIVISION_SIGNAL)
    return tuple(filter(None, details))


def _is_caller_independent(info: FailureInfo) -> bool:
    """Whether the bug is in the function that crashed, as opposed to a caller that passed it an invalid value."""
    stack, pattern = info.stack, info.crash.pattern
    if not stack.crash_function:
        return False
    is_innermost = stack.significant_frames[0] == stack.frames[0]
    if is_innermost and info.outcome.signal == _DIVISION_SIGNAL:
        return True
    if mlir_frames.UTILITY_FUNCTION.match(stack.crash_function):
        return False
    if pattern and pattern.label == "fatal error" and stack.shared_callee.startswith(mlir_frames.FATAL_ERROR_FUNCTION):
        return True
    return is_innermost and not info.message


def _format_unnamed_count(stack: Stack) -> str:
    """A rebuild changes the offsets of unnamed frames, but not their number."""
    frames = stack.significant_frames
    count = next((index for index, frame in enumerate(frames) if frame.name), len(frames))
    return f"{count} unnamed" if count else ""


def _format_message(info: FailureInfo) -> str:
    crash, message = info.crash, info.message
    if message and crash.pattern and crash.message:
        message = ": ".join(filter(None, [crash.pattern.label, crash.message]))
    return _truncate_title(message) or info.outcome.signal or info.kind.replace("-", " ")


def _truncate_title(text: str) -> str:
    """Truncate between words, because users copy titles into bug reports."""
    if len(text) <= _MAX_TITLE_LENGTH:
        return text
    prefix = text[: _MAX_TITLE_LENGTH - 3]
    return f"{prefix.rpartition(' ')[0] or prefix}..."
