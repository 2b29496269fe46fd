"""Finds the first pass of a pipeline whose output is wrong."""

from dataclasses import dataclass, replace
from itertools import chain

from fuzzer.case import Case, Outcome, Pipeline, Program
from fuzzer.oracles.miscompile.case_comparison import Miscompile, compare_case
from fuzzer.oracles.miscompile.observations import ComparisonOptions
from fuzzer.oracles.miscompile.refinement_check import LOWERED, Comparison, Difference, is_tolerated
from fuzzer.targets.target import Target


@dataclass(frozen=True, slots=True)
class Blame:
    miscompile: Miscompile  # The last pass of its pipeline is the blamed one.
    pass_input: Program  # The IR before that pass.


def slice_pipeline(pipeline: Pipeline, start: int, end: int | None = None) -> Pipeline:
    return replace(pipeline, passes=pipeline.passes[start:end])


def find_first_wrong_pass(
    case: Case, outcome: Outcome, whole_comparison: Comparison, target: Target, options: ComparisonOptions
) -> Blame | str:
    """Return the blame, or the reason why no pass is wrong. `outcome` and `whole_comparison` are those of `case`.

    The output of a pass that cannot be compared becomes the source for the later passes, and a pass in a tolerated
    segment is also compared alone. So one pass's tolerance or unknown op does not hide another pass's difference.
    """
    pipeline, pass_count = case.pipeline, len(case.pipeline.passes)
    source, source_index = previous, previous_index = case.program, 0  # An index counts the passes before that IR.
    reason = whole_comparison if isinstance(whole_comparison, str) else ""
    prefixes = [Case(source, slice_pipeline(pipeline, 0, length)) for length in range(1, pass_count)]
    for end, prefix_outcome in enumerate(chain(target.run_cases(prefixes, output=True), [outcome]), 1):
        if not (output := prefix_outcome.output):
            continue
        segment = Case(source, slice_pipeline(pipeline, source_index, end))
        is_whole = (source_index, end) == (0, pass_count)
        comparison = whole_comparison if is_whole else compare_case(segment, output, target, options)
        if is_tolerated(comparison) and previous_index > source_index:
            segment = Case(previous, slice_pipeline(pipeline, previous_index, end))
            if isinstance(isolated := compare_case(segment, output, target, options), Difference):
                comparison = isolated
        if isinstance(comparison, Difference):
            return Blame(Miscompile(segment, prefix_outcome, output, comparison), previous)
        previous, previous_index = output, end
        if is_tolerated(comparison) or (isinstance(whole_comparison, str) and comparison not in ("", LOWERED)):
            source, source_index, reason = output, end, reason or comparison
    return reason
