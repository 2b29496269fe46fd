"""Deletes lines, brackets and tokens from a program that cannot be parsed."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import accumulate

from fuzzer.case import Case, Program
from fuzzer.ir.scanner import STRING
from reducers.editing import brackets
from reducers.editing.reduction_state import LazyCandidate, ReductionState
from reducers.passes.shrinking import iter_spans

_TOKEN = re.compile(rf"(?:{STRING}|->|[%@^#!]?[\w$.]+|\S)[ \t]*|\s+")


def delete_lines(state: ReductionState) -> Iterator[LazyCandidate]:
    lines = state.case.program.text.splitlines(keepends=True)
    return _propose_deletions(state, lines)


def delete_tokens(state: ReductionState) -> Iterator[LazyCandidate]:
    return _propose_deletions(state, _TOKEN.findall(state.case.program.text))


def delete_brackets(state: ReductionState) -> Iterator[LazyCandidate]:
    """For each pair, the widest first, delete its lines, the pair with its contents, the contents, or the brackets."""
    text = state.case.program.text
    for start, stop in brackets.find_pairs(text):
        first, last = text.rfind("\n", 0, start) + 1, text.find("\n", stop) + 1 or len(text)
        deletions = [[(first, last)], [(start, stop + 1)], [(start + 1, stop)], [(start, start + 1), (stop, stop + 1)]]
        if (inner := text.find("\n", start, stop) + 1) > 0:
            deletions.insert(1, [(first, inner), (text.rfind("\n", 0, stop) + 1, last)])
        for choice, ranges in enumerate(deletions):
            # Offsets change after every step, but the text before a bracket rarely does.
            yield LazyCandidate((text[first:start], stop - start, choice), partial(_delete_ranges, state, ranges))


def _propose_deletions(state: ReductionState, pieces: list[str]) -> Iterator[LazyCandidate]:
    offsets = list(accumulate(map(len, pieces), initial=0))
    for start, stop in iter_spans(len(pieces)):
        key = (stop - start).bit_length(), start
        yield LazyCandidate(key, partial(_delete_ranges, state, [(offsets[start], offsets[stop])]))


def _delete_ranges(state: ReductionState, ranges: list[tuple[int, int]]) -> ReductionState:
    text = state.case.program.text
    for start, stop in reversed(ranges):
        text = text[:start] + text[stop:]
    return ReductionState(Case(Program(text), state.case.pipeline))
