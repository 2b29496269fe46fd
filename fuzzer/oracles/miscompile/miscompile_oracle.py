"""The oracle for wrong results: the output of a pipeline must refine its input."""

from collections.abc import Sequence
from dataclasses import replace

from fuzzer.case import Case, Failure, FailureKind, Outcome, Verdict
from fuzzer.ir.scanner import ParseError
from fuzzer.oracles.miscompile.case_comparison import (
    compare_case,
    compare_lowered_verdicts,
    create_verdict,
    find_native_difference,
    get_options,
    get_parsable_program,
)
from fuzzer.oracles.miscompile.inconclusive import get_reason_key, join_reasons
from fuzzer.oracles.miscompile.main_wrapper import expose_unreferenced_functions
from fuzzer.oracles.miscompile.miscompile_signature import matches_signature
from fuzzer.oracles.miscompile.observations import NO_PUBLIC_FUNCTION, is_standalone
from fuzzer.oracles.miscompile.pass_blame import find_first_wrong_pass
from fuzzer.oracles.miscompile.refinement_check import (
    LOWERED,
    UNPARSABLE,
    Difference,
    MismatchKind,
    check_refinement,
    is_tolerated,
)
from fuzzer.oracles.miscompile.reproducer import LOST_WITH_MAIN, build_reproducer
from fuzzer.targets.target import Target
from fuzzer.triage.signature import Signature

_CAMPAIGN_FUEL = 10_000


def compare_outcome(case: Case, outcome: Outcome, target: Target) -> Verdict:
    """Compare on few inputs. A failure has only its kind and a key, which is the same for two bugs of one pipeline.

    Output in the LLVM dialect is executed if `case` has its own `@main`. Otherwise the verdict is `LOWERED`, and the
    caller may batch such verdicts for `compare_lowered`. An inconclusive verdict has only the key of its reason.
    """
    if outcome.output is None or outcome.output is case.program:
        return Verdict(case, outcome, inconclusive=outcome.missing_output)
    program, options = get_parsable_program(case.program, target), get_options(target.version)
    if program is None:
        return Verdict(case, outcome, inconclusive=UNPARSABLE)
    # A standalone case may be a reduction candidate, which needs a verdict. A campaign can skip an expensive case.
    if not is_standalone(program.module):
        options = replace(options, fuel=_CAMPAIGN_FUEL)
    parsable_case = replace(case, program=program)
    comparison = compare_case(parsable_case, outcome.output, target, options)
    if is_tolerated(comparison) and len(case.pipeline.passes) > 1:
        blame = find_first_wrong_pass(parsable_case, outcome, comparison, target, options)
        comparison = comparison if isinstance(blame, str) else blame.miscompile.difference
    return _drop_subject(create_verdict(case, outcome, comparison))


def compare_lowered(verdicts: Sequence[Verdict], target: Target, trials: int = 2) -> list[Verdict]:
    """Replace the `LOWERED` verdicts, using one run of mlir-runner. The case of a failure has a `@main`."""
    options = replace(get_options(target.version), min_trials=trials)
    return [*map(_drop_subject, compare_lowered_verdicts(verdicts, target, options))]


def _drop_subject(verdict: Verdict) -> Verdict:
    return replace(verdict, inconclusive=get_reason_key(verdict.inconclusive)) if verdict.inconclusive else verdict


def confirm_case(case: Case, target: Target) -> Verdict:
    """Compare on many inputs. A failure is complete, and an inconclusive reason names what was not compared.

    The case of a failure has a `@main()` that returns scalars and, if that reproduces it, only the blamed pass.
    """
    verdict = _confirm_public_functions(case, target)
    program = None if verdict.failure or not verdict.outcome.output else get_parsable_program(case.program, target)
    if not program or not (exposed := expose_unreferenced_functions(program)):
        return verdict
    # A pass may assume that an unreferenced private function is never called, so it is recompiled as a public one.
    retried = _confirm_public_functions(replace(case, program=exposed), target)
    if retried.failure:
        return retried
    if not retried.outcome.output:
        return replace(verdict, inconclusive=verdict.inconclusive or NO_PUBLIC_FUNCTION)
    reasons = [verdict.inconclusive.removeprefix(NO_PUBLIC_FUNCTION).removeprefix("; "), retried.inconclusive]
    return replace(verdict, inconclusive=join_reasons(reasons))


def _confirm_public_functions(case: Case, target: Target) -> Verdict:
    outcome = target.run_case(case, symbolize=False)
    if outcome.output is None:
        return Verdict(case, outcome, inconclusive=outcome.missing_output)
    program = get_parsable_program(case.program, target)
    if program is None:
        return Verdict(case, outcome, inconclusive=UNPARSABLE)
    options = replace(get_options(target.version), min_trials=24, fuel=3_000_000, min_fuel_used=8_000)
    compared = Verdict(replace(case, program=program), outcome, inconclusive=LOWERED)
    comparison = compare_case(compared.case, outcome.output, target, options)
    if comparison == LOWERED:
        (lowered,) = compare_lowered_verdicts([compared], target, options)
        comparison = lowered.inconclusive
        if lowered.failure and lowered.outcome.output:
            compared = lowered
            comparison = compare_case(lowered.case, lowered.outcome.output, target, options) or LOST_WITH_MAIN
    if not comparison:
        return Verdict(case, outcome)
    blame = find_first_wrong_pass(compared.case, compared.outcome, comparison, target, options)
    result = blame if isinstance(blame, str) else build_reproducer(blame, target, options)
    return Verdict(case, outcome, inconclusive=result) if isinstance(result, str) else result


def is_same_miscompile(verdict: Verdict, failure: Failure, target: Target) -> bool:
    """Whether a reduction candidate has a `@main`, the blamed pass of `failure`, and no weaker mismatch kind."""
    case, output = verdict.case, verdict.outcome.output
    if not verdict.failure or output is None or verdict.failure.evidence < failure.evidence:
        return False
    program, options = get_parsable_program(case.program, target), get_options(target.version)
    if program is None or not is_standalone(program.module):
        return False
    case = replace(case, program=program)
    comparison = check_refinement(case, output, options)
    if not isinstance(comparison, Difference):
        return comparison == LOWERED  # The faulty conversion can be identified only when few ops remain.
    if not comparison.is_visible_in_main or all(pass_.name != failure.blamed_pass for pass_ in case.pipeline.passes):
        return False
    blame = find_first_wrong_pass(case, verdict.outcome, comparison, target, options)
    if isinstance(blame, str) or blame.miscompile.case.pipeline.passes[-1].name != failure.blamed_pass:
        return False
    # New poison or undefined behavior can reduce to a case whose native result is correct, which is a weaker report.
    needs_native_run = failure.mismatch and failure.mismatch.confirmed and comparison.kind is not MismatchKind.VALUE
    return not needs_native_run or find_native_difference(blame.miscompile, target) is not None


def is_explained_by(verdict: Verdict, known: Failure) -> bool:
    """Whether the case has the pass and the ops of the `known` failure. This heuristic does not run the compiler."""
    if not verdict.outcome.output or known.kind is not FailureKind.WRONG_RESULT:
        return False
    try:
        return matches_signature(verdict.case, verdict.outcome.output, Signature.parse(known.signature))
    except ParseError:
        return False
