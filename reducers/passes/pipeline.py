"""Drops passes and options, and applies leading passes to the input."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from fuzzer.case import Case, Pass, Program
from fuzzer.ir.scanner import ParseError
from fuzzer.targets.profiles.mlir_passes import FOLDING_PASS
from reducers.editing.conventions import replace_item
from reducers.editing.reduction_state import LazyCandidate, ReductionState
from reducers.passes.shrinking import iter_shorter_tuples, iter_spans, list_smaller_numbers

Compile = Callable[[Case], Program | None]
"""Returns the output of a case, or None if it has none."""

Passes = tuple[Pass, ...]

_INTEGERS = re.compile(r"\{?-?\d{1,19}(?:,-?\d{1,19})*\}?")
_MAX_SHORT_PIPELINE = 8
_PREFIX_COUNT = 16  # The prefixes tried for a long pipeline. Two steps then find the last needed pass of 256.
_MAX_TRIVIAL_STATEMENTS = 3


@dataclass(frozen=True, slots=True)
class Compilation:
    """Builds a candidate by running the tool. That is expensive, so the search first tests its pending batch."""

    compile: Compile
    state: ReductionState
    leading_passes: Passes
    remaining_passes: Passes

    def __call__(self) -> ReductionState | None:
        output = self.compile(_replace_passes(self.state, self.leading_passes).case)
        if output is None:
            return None
        try:
            parsed = ReductionState.parse(replace(self.state.case, program=output), self.state.is_executable)
        except ParseError:
            return None
        return _replace_passes(parsed, self.remaining_passes)


def drop_passes(state: ReductionState) -> Iterator[LazyCandidate]:
    """Try no pass, one pass, then sublists. A long pipeline is only truncated; `run_leading_passes` does the rest."""
    passes = state.case.pipeline.passes
    if not passes:
        return
    yield from _propose_pipelines(state, [(), *((pass_,) for pass_ in reversed(passes))])
    if len(passes) > _MAX_SHORT_PIPELINE:
        lengths = (len(passes) * part // _PREFIX_COUNT for part in range(1, _PREFIX_COUNT))
        yield from _propose_pipelines(state, (passes[:length] for length in lengths))
        yield from _propose_pipelines(state, (passes[:stop] for stop in range(-(len(passes) // _PREFIX_COUNT), 0)))
    if len(passes) <= _MAX_SHORT_PIPELINE or state.traits is None:
        yield from _drop_pass_ranges(state)


def run_leading_passes(compile: Compile, state: ReductionState) -> Iterator[LazyCandidate]:
    """Apply all but the last 1, 2, 4... passes to the input. Then try sublists of a pipeline that is still long."""
    passes, remaining_count = state.case.pipeline.passes, 1
    while remaining_count < len(passes):
        leading, remaining = passes[:-remaining_count], passes[-remaining_count:]
        yield LazyCandidate(remaining, Compilation(compile, state, leading, remaining))
        remaining_count *= 2
    if len(passes) > _MAX_SHORT_PIPELINE:
        yield from _drop_pass_ranges(state)


def run_canonicalizer(compile: Compile, state: ReductionState) -> Iterator[LazyCandidate]:
    """The compiler can fold ops that no reducer pass can, including those of dialects without a schema."""
    passes = state.case.pipeline.passes
    if len(state.statements) > _MAX_TRIVIAL_STATEMENTS and all(pass_.name != FOLDING_PASS for pass_ in passes):
        yield LazyCandidate((), Compilation(compile, state, (Pass(FOLDING_PASS),), passes))


def shrink_options(state: ReductionState) -> Iterator[LazyCandidate]:
    """Also drop nesting, so that a pass that needs none can be written as a flag."""
    passes = state.case.pipeline.passes
    yield from _propose_pipelines(state, [tuple(Pass(pass_.name) for pass_ in passes)])
    for position, old in enumerate(passes):
        yield from _propose_pipelines(state, (replace_item(passes, position, new) for new in _simplify_pass(old)))


def _drop_pass_ranges(state: ReductionState) -> Iterator[LazyCandidate]:
    passes = state.case.pipeline.passes
    return _propose_pipelines(state, (passes[:start] + passes[stop:] for start, stop in iter_spans(len(passes))))


def _simplify_pass(old: Pass) -> Iterator[Pass]:
    """Try no option and single options first, since usually at most one of a pass's options matters."""
    choices = [(), *((option,) for option in old.options), *iter_shorter_tuples(old.options)]
    for options in choices:
        yield from (replace(old, options=options, anchor=anchor) for anchor in dict.fromkeys([(), old.anchor]))
    yield replace(old, anchor=())
    for position, (name, text) in enumerate(old.options):
        for value in _shrink_option_value(text):
            yield replace(old, options=replace_item(old.options, position, (name, value)))


def _shrink_option_value(text: str) -> Iterator[str]:
    if not _INTEGERS.fullmatch(text):
        return
    numbers = tuple(map(int, text.strip("{}").split(",")))
    lists = [*filter(None, iter_shorter_tuples(numbers))]
    for position, number in enumerate(numbers):
        lists += [replace_item(numbers, position, new) for new in list_smaller_numbers(number)]
    yield from (",".join(map(str, values)) for values in [*lists, numbers])  # The last one only drops the braces.


def _propose_pipelines(state: ReductionState, choices: Iterable[Passes]) -> Iterator[LazyCandidate]:
    return (LazyCandidate(passes, partial(_replace_passes, state, passes)) for passes in choices)


def _replace_passes(state: ReductionState, passes: Passes) -> ReductionState:
    return state.replace_pipeline(replace(state.case.pipeline, passes=passes))
