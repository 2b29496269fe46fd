"""The comparisons that decide whether two failures are the same bug, one for each kind of evidence."""

from typing import Protocol

from fuzzer.case import RESOURCE_LIMIT_KINDS, ExitKind, Failure, FailureKind, Outcome, Verdict
from fuzzer.targets.profiles.mlir_verifier import TYPE_RULE
from fuzzer.targets.target import ActionTrace
from fuzzer.triage.failure_info import FailureInfo, parse_failure
from fuzzer.triage.signature import Signature, describe_failure, get_corruption_signatures
from fuzzer.triage.stacks import format_frame

_TOP_FRAME_COUNT = 3


class FailureRecord(Protocol):
    """A confirmed `Failure`, or a stored finding."""

    @property
    def kind(self) -> FailureKind: ...
    @property
    def dedup_key(self) -> str: ...
    @property
    def blamed_pass(self) -> str: ...
    @property
    def stack(self) -> tuple[str, ...]: ...


def has_same_kind_and_pass(first: FailureRecord, second: FailureRecord) -> bool:
    """For one small case on two releases, between which functions are renamed and inlined."""
    return first.kind is second.kind and first.blamed_pass == second.blamed_pass


def has_same_stack(first: FailureRecord, second: FailureRecord) -> bool:
    """Whether both crashed in the same frames of one build, whichever signatures they were stored with."""
    return bool(first.stack) and (first.stack, first.dedup_key) == (second.stack, second.dedup_key)


def is_same_bug_after_reduction(reduced: Failure, original: Failure) -> bool:
    """The signature of a wrong result or a resource limit depends on the program, and is stable only once reduced."""
    if original.kind in (FailureKind.WRONG_RESULT, *RESOURCE_LIMIT_KINDS):
        return has_same_kind_and_pass(reduced, original)
    return reduced.signature == original.signature


def is_same_bug_on_same_ops(first: Signature, second: Signature) -> bool:
    """Whether two signatures are one bug, given that their reduced programs have the same trigger ops."""
    if first.kind is not second.kind:
        return False
    if first.kind is FailureKind.CRASH:
        # The callee and the depth vary with the op's types and attributes.
        return bool(first.crash_site) and first.crash_site == second.crash_site
    if first.kind is not FailureKind.INVALID_OUTPUT or not (first.cause and second.cause):
        return False
    if first.cause == second.cause:
        # An op that is lowered without checking its types violates a different rule for each unsupported type.
        return all(TYPE_RULE.search("|".join(signature.details)) for signature in (first, second))
    # A general conversion, such as convert-to-X, includes the patterns of each specific one, such as convert-Y-to-X.
    general, specific = sorted((first.cause, second.cause), key=len)
    prefix, _, destination = general.partition("-to-")
    is_included = specific.startswith(f"{prefix}-") and specific.endswith(f"-to-{destination}")
    return is_included and first.details == second.details


def is_same_hang(first: Failure, second: Failure) -> bool:
    """One common pattern suffices: the other patterns that are tried in the loop depend on the program."""
    return not set(Signature.parse(first.signature).details).isdisjoint(Signature.parse(second.signature).details)


def is_same_failure_in_prefix(prefix: FailureInfo, whole: FailureInfo) -> bool:
    """A prefix of a pipeline prints IR that the whole pipeline never prints, and may crash on it for another reason."""
    if prefix.kind is not whole.kind:
        return False
    if whole.stack.is_in_verifier_or_printer or prefix.stack.is_in_verifier_or_printer:
        return whole.stack.is_in_verifier_or_printer
    if prefix.stack.is_in_pass or whole.is_location_independent or prefix.is_location_independent:
        return True
    # Without symbols the printer cannot be recognized, so different frames count as a different crash.
    return prefix.symptom_key == whole.symptom_key


def is_same_failure_in_other_pass(first: FailureInfo, second: FailureInfo) -> bool:
    """For two passes on one program. Only the top frames are compared, because the others belong to each pass."""
    is_same_message = first.kind is second.kind and first.message == second.message
    return is_same_message and _format_top_frames(first) == _format_top_frames(second)


def get_top_frames(outcome: Outcome) -> tuple[str, ...]:
    """Return the innermost frames of a crash. Equality of these is stricter than equality of signatures."""
    info = parse_failure(outcome) if outcome.status is ExitKind.CRASHED else None
    return _format_top_frames(info) if info else ()


def get_likely_signatures(verdict: Verdict) -> list[str]:
    """Return the signatures that explain an unconfirmed failure with no further run, if such a finding exists.

    Any pass may fail after one that corrupts memory, and a fold hook that breaks the IR does so in every pass.
    """
    earlier_passes = verdict.case.pipeline.passes[:-1]
    signatures = [signature for step in earlier_passes for signature in get_corruption_signatures(step.name)]
    if verdict.outcome.status is ExitKind.INVALID_OUTPUT and (info := parse_failure(verdict.outcome)):
        signatures.append(describe_failure(info, trace=ActionTrace(folding=True)).signature)
    return signatures


def _format_top_frames(info: FailureInfo) -> tuple[str, ...]:
    return tuple(map(format_frame, info.stack.frames[:_TOP_FRAME_COUNT]))
