"""Finds, with three batch runs, the cases that need no isolated run."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from fuzzer.case import Case, ExitKind, Outcome, Verdict
from fuzzer.execution.cancellation import raise_if_cancelled
from fuzzer.execution.diagnostics import get_first_error
from fuzzer.targets.target import Target


def screen_cases(
    cases: Sequence[Case], target: Target, judge_outcome: Callable[[Case, Outcome], Verdict], *, compare: bool
) -> list[Verdict | None]:
    """Return the complete verdicts that batch runs can give, and None for each case that must run in isolation.

    `compare` means that `judge_outcome` compares a case's output with its input.
    """
    verdicts: list[Verdict | None] = [None] * len(cases)
    to_compare: dict[int, Case] = {}
    # The first run prints custom syntax, as a reproducer does, and that can crash where the generic form does not.
    for index, (case, outcome) in enumerate(zip(cases, target.run_cases(cases), strict=True)):
        raise_if_cancelled()
        has_diagnostic = outcome.status in (ExitKind.REJECTED, ExitKind.DECLINED) and get_first_error(outcome.log)
        if outcome.status is ExitKind.OUTPUT and compare and case.pipeline.passes:
            to_compare[index] = case
        elif outcome.status is ExitKind.OUTPUT or has_diagnostic:
            verdict = judge_outcome(case, outcome)
            verdicts[index] = None if verdict.failure else verdict
    without_passes = [Case(case.program, replace(case.pipeline, passes=())) for case in to_compare.values()]
    printed_inputs = [outcome.output for outcome in target.run_cases(without_passes, output=True)]
    outcomes = target.run_cases(list(to_compare.values()), output=True)
    for (index, case), printed_input, outcome in zip(to_compare.items(), printed_inputs, outcomes, strict=True):
        raise_if_cancelled()
        # More inputs cannot expose a difference in a program that the pipeline did not change.
        if printed_input and outcome.output and printed_input.text == outcome.output.text:
            verdict = judge_outcome(case, outcome)
            # Only confirmation names the function that is inconclusive.
            verdicts[index] = None if verdict.failure or verdict.inconclusive else verdict
    return verdicts
