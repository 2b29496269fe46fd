"""Handles the variants of a failure: a read of invalid memory can fail differently on each run."""

import time
from collections import Counter
from collections.abc import Callable, Sequence

from fuzzer.case import Case, Failure, FailureKind, Outcome, Verdict
from fuzzer.targets.target import Target
from fuzzer.triage.failure_info import FailureInfo, get_symptom_key, parse_failure
from fuzzer.triage.signature import get_corruption_signatures
from fuzzer.triage.verifier_errors import has_freed_value

_KINDS_WITH_VARIANTS = (FailureKind.CRASH, FailureKind.INVALID_OUTPUT)
_CORRUPTION = "corruption"  # One variant for all the locations at which corrupt memory is detected.
_RERUN_COUNT = 4
_RERUN_TIMEOUT = 3.0
_MAX_SAMPLE_COUNT = 40
_SAMPLING_TIMEOUT = 30.0
_MIN_MARGIN = 5  # By how many samples the most frequent signature must exceed the next.


def run_isolated(case: Case, target: Target) -> Outcome:
    """Run `case` with its reproducer's command line, and without the symbolizer."""
    return target.run_case(case, output=False, symbolize=False)


def get_implied_variants(failure: Failure) -> frozenset[str]:
    """Return the variants that the signature implies, with no run."""
    return frozenset([_CORRUPTION] if failure.signature in get_corruption_signatures(failure.blamed_pass) else [])


def get_original_variant(failure: Failure) -> str:
    return get_symptom_key(failure)


def sample_variants(cases: Sequence[Case], failure: Failure, target: Target) -> frozenset[str]:
    """Run each case in isolation and in a batch, where the heap layout differs, and return the variants."""
    if failure.kind not in _KINDS_WITH_VARIANTS:
        return frozenset()
    outcomes = [run_isolated(case, target) for case in cases]
    outcomes += [next(target.run_cases([case])) for case in cases]
    infos = filter(None, map(parse_failure, outcomes))
    return frozenset(_get_variant(info) for info in infos if info.kind in _KINDS_WITH_VARIANTS)


def has_variant(verdict: Verdict, variants: frozenset[str], blamed_pass: str) -> bool:
    failure, info = verdict.failure, parse_failure(verdict.outcome)
    if not (failure and info and info.kind in _KINDS_WITH_VARIANTS):
        return False
    # A candidate may crash the verifier before any pass runs.
    if blamed_pass and info.is_location_independent and not failure.dedup_key.endswith(f"@{blamed_pass}"):
        return False
    # The log of a confirmed failure may be symbolized, whereas its key is not.
    return not variants.isdisjoint([_get_variant(info), failure.dedup_key])


def is_deterministic(verdict: Verdict, target: Target) -> bool:
    """Whether reruns of the failing `verdict` end in the same way. A rerun that does not fail is ignored."""
    assert verdict.failure
    info = parse_failure(verdict.outcome)
    if target.in_process or not info or not _can_depend_on_memory_layout(info):
        return True
    deadline = time.monotonic() + _RERUN_TIMEOUT
    for _ in range(_RERUN_COUNT):
        rerun = parse_failure(run_isolated(verdict.case, target))
        if rerun and not (rerun.stack.is_in_verifier_or_printer and info.stack.is_in_verifier_or_printer):
            # The key omits a shared innermost frame, on which the signature can depend.
            is_same_frame = info.is_location_independent or rerun.stack.offsets[:1] == info.stack.offsets[:1]
            if rerun.symptom_key != get_symptom_key(verdict.failure) or not is_same_frame:
                return False
        if time.monotonic() > deadline:
            break
    return True


def select_most_frequent(first: Verdict, sample_failure: Callable[[], Verdict]) -> tuple[Verdict, set[str]]:
    """Return the verdict with the most frequent signature, and the signatures of all samples that have a crash site.

    Any crash outranks invalid output, which has no stack.
    """
    counts: dict[FailureKind, Counter[str]] = {kind: Counter() for kind in FailureKind}
    verdict_by_signature: dict[str, Verdict] = {}
    deadline = time.monotonic() + _SAMPLING_TIMEOUT
    selected = first
    for index in range(_MAX_SAMPLE_COUNT):
        verdict = sample_failure() if index else first
        if verdict.failure:
            counts[verdict.failure.kind][verdict.failure.signature] += 1
            verdict_by_signature.setdefault(verdict.failure.signature, verdict)
        (signature, count), *others = next(filter(None, counts.values())).most_common(2)
        # A function that crashes both itself and in a callee is identified by the variant that includes its caller.
        extensions = (other for other in verdict_by_signature if other.startswith(f"{signature}|"))
        selected = verdict_by_signature[min(extensions, default=signature)]
        if count - sum(other_count for _, other_count in others) >= _MIN_MARGIN or time.monotonic() > deadline:
            break
    infos = {signature: parse_failure(verdict.outcome) for signature, verdict in verdict_by_signature.items()}
    return selected, {signature for signature, info in infos.items() if info and not info.is_location_independent}


def _get_variant(info: FailureInfo) -> str:
    if info.kind is FailureKind.INVALID_OUTPUT:
        is_corruption = has_freed_value(info.outcome.log)
    else:
        is_corruption = info.has_corrupt_heap or info.has_no_stack or info.stack.is_in_verifier_or_printer
    return _CORRUPTION if is_corruption else info.symptom_key


def _can_depend_on_memory_layout(info: FailureInfo) -> bool:
    if info.kind is FailureKind.CRASH:
        return info.has_corrupt_heap or not (info.crash.message or info.outcome.signal == "SIGFPE")
    return info.kind is FailureKind.INVALID_OUTPUT
