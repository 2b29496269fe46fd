"""Shrinks dense constants and drops resources."""

from collections.abc import Iterator
from itertools import islice

from fuzzer.ir.attributes import Attribute, DenseAttr, OpaqueAttr
from fuzzer.ir.core import Operation
from fuzzer.ir.types import ShapedType
from reducers.editing import conventions
from reducers.editing.dense import decode_elements, truncate_elements
from reducers.editing.ir_repair import BASIC
from reducers.editing.reduction_state import LazyCandidate, ReductionState
from reducers.editing.resources import Resources
from reducers.editing.type_rewriting import iter_leaves, rewrite_leaves
from reducers.editing.working_copy import WorkingCopy
from reducers.passes.shrinking import iter_coarse_spans

_LARGE_CONSTANT_LENGTH = 1000
_MAX_SPLATS = 64


def drop_weights(state: ReductionState) -> Iterator[LazyCandidate]:
    """Drop large constants and resources. This pass runs first, because every candidate would contain them."""
    large_ops = [op for op in state.ops if any(map(_is_large_constant, iter_leaves(op)))]
    if large_ops or state.resources.entries:
        yield BASIC.propose(state, "all", _drop_weights, large_ops)
    if large_ops and state.resources.entries:
        yield BASIC.propose(state, "dense", _convert_ops_to_splats, large_ops)


def make_splats(state: ReductionState) -> Iterator[LazyCandidate]:
    """Make each constant a splat of its first element, or of another one, since often only one element matters."""
    ops = [op for op in state.ops if any(_convert_to_splat(leaf) != leaf for leaf in iter_leaves(op))]
    yield from BASIC.propose_in_chunks(
        state, ops, lambda working_copy, op: _convert_ops_to_splats(working_copy, [op]), ()
    )
    for position, entry in enumerate(state.resources.entries):
        yield BASIC.propose(state, entry.name, _drop_resource, position)
    for op, old in _iter_dense_constants(state):
        distinct = {repr(value): value for value in decode_elements(old)}  # 0.0 and -0.0 are equal, but distinct.
        for text, value in islice(distinct.items(), _MAX_SPLATS):
            yield BASIC.propose(state, (state.op_ids[op], text), _set_elements, op, old, [value])


def clear_elements(state: ReductionState) -> Iterator[LazyCandidate]:
    """Where no splat reproduces the failure, set ranges of elements to 0 or 1."""
    for op, old in _iter_dense_constants(state):
        values = decode_elements(old)
        choices = [[0] * (len(values) - 1) + [1]] if values else []
        for start, stop in iter_coarse_spans(len(values)):
            choices += [values[:start] + [number] * (stop - start) + values[stop:] for number in (0, 1)]
        for choice, changed in enumerate(choices):
            yield BASIC.propose(state, (state.op_ids[op], choice), _set_elements, op, old, changed)


def _is_large_constant(attribute: Attribute) -> bool:
    return isinstance(attribute, DenseAttr) and len(attribute.body) > _LARGE_CONSTANT_LENGTH


def _iter_dense_constants(state: ReductionState) -> Iterator[tuple[Operation, DenseAttr]]:
    return ((op, leaf) for op in state.ops for leaf in iter_leaves(op) if isinstance(leaf, DenseAttr))


def _set_elements(working_copy: WorkingCopy, op: Operation, old: DenseAttr, values: list[int] | list[float]) -> None:
    new = DenseAttr.from_values(values, old.type)
    rewrite_leaves(working_copy.ops[op], lambda leaf: new if leaf is old else leaf)


def _convert_to_splat(attribute: Attribute) -> Attribute:
    if isinstance(attribute, DenseAttr) and attribute.body.startswith(('"0x', "[")):
        if len(attribute.body) > _LARGE_CONSTANT_LENGTH and attribute.body[0] == "[":
            return conventions.create_literal(1, attribute.type) or attribute
        return truncate_elements(attribute, 1, attribute.type)
    if isinstance(attribute, OpaqueAttr) and attribute.text.startswith(("dense_resource", "sparse")):
        return (isinstance(attribute.type, ShapedType) and conventions.create_literal(1, attribute.type)) or attribute
    return attribute


def _convert_ops_to_splats(working_copy: WorkingCopy, ops: list[Operation]) -> None:
    for op in ops:
        rewrite_leaves(working_copy.ops[op], _convert_to_splat)


def _drop_weights(working_copy: WorkingCopy, ops: list[Operation]) -> None:
    _convert_ops_to_splats(working_copy, ops)
    working_copy.resources = Resources()  # MLIR accepts a `dense_resource` whose blob is missing.


def _drop_resource(working_copy: WorkingCopy, position: int) -> None:
    working_copy.resources = Resources(tuple(conventions.drop_items(working_copy.resources.entries, [position])))
