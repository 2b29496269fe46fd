"""Shrinks shapes and types. Each change applies to the whole program, so that types stay consistent."""

import re
from collections.abc import Iterator
from dataclasses import replace
from enum import Enum, auto
from functools import partial

from fuzzer.ir import types
from fuzzer.ir.affine import AffineMap
from fuzzer.ir.attributes import Attribute, DenseAttr, IntArray, IntAttr
from fuzzer.ir.types import ComplexType, FloatType, IntegerType, ShapedType, Type
from reducers.editing import conventions
from reducers.editing.dense import slice_corner
from reducers.editing.ir_repair import BASIC, CLEANUP
from reducers.editing.reduction_state import LazyCandidate, ReductionState
from reducers.editing.type_rewriting import collect_types, convert_types, forward_operands, rewrite_leaves
from reducers.editing.working_copy import WorkingCopy
from reducers.passes.dimensions import drop_dimensions

_EXTENT = re.compile(r"(?<![\w.])\d+(?=x| x )|(?<=\dx)\d+(?=x)")
_SMALL_EXTENTS = (1, 2, 4, 16)


class RelatedNumbers(Enum):
    """The numbers in attributes that shrink together with an extent."""

    SIZES = auto()  # Bounds and sizes that equal the extent.
    NOTHING = auto()
    LAST_INDICES = auto()  # Also the last index. Dense data keeps its last elements, which can be the wrong ones.


def shrink_extents(state: ReductionState) -> Iterator[LazyCandidate]:
    extents = sorted(
        {int(extent) for type in collect_types(state.ops) for extent in _EXTENT.findall(type)}, reverse=True
    )
    groups = [extents, *([extent] for extent in extents)] if len(extents) > 1 else [extents]
    related_choices = RelatedNumbers if state.is_executable else (RelatedNumbers.SIZES, RelatedNumbers.NOTHING)
    for group in groups:
        for new_extent in _SMALL_EXTENTS:
            if larger := frozenset(extent for extent in group if extent > new_extent):
                for related in related_choices:
                    key = larger, new_extent, related
                    yield BASIC.propose(state, key, _shrink_extents, *key)


def simplify_types(state: ReductionState) -> Iterator[LazyCandidate]:
    used_types = collect_types(state.ops)
    if any(isinstance(type, ShapedType) and type.element == types.INDEX for type in used_types):
        yield CLEANUP.propose(state, (), _replace_index_elements)
    for old in used_types:
        for new in _simplify_type(old):
            yield CLEANUP.propose(state, (old, new), convert_types, partial(_substitute_type, old, new))


def _simplify_type(type: Type) -> Iterator[Type]:
    if isinstance(type, ShapedType):
        if type.kind != "memref":
            yield type.element
        if type.extra or type.scalable:
            yield types.get_shaped_type(type.kind, type.shape if type.ranked else None, type.element)
        for position in range(type.rank if type.rank > 1 else 0):
            yield drop_dimensions(type, [position])
        if None in type.shape:
            yield type.with_shape(tuple(1 if extent is None else extent for extent in type.shape))
    elif isinstance(type, FloatType | ComplexType):
        if type != types.F32:
            yield types.F32
    elif not isinstance(type, IntegerType) or (type.width > 32 and type != types.INDEX):
        yield types.I32


def _substitute_type(old: Type, new: Type, type: Type) -> Type:
    return new if type == old else type


def _replace_index_elements(working_copy: WorkingCopy) -> None:
    """Replace `index` elements with `i32`, because MLIR cannot parse the custom syntax of a named linalg op on them."""
    for op in working_copy.module.walk():
        if op.regions and conventions.has_implied_region(op):
            body = op.body.ops
            for value in (*op.body.args, *(result for inner in body for result in inner.results)):
                value.type = _substitute_type(types.INDEX, types.I32, value.type)
            casts = (inner for inner in body if len(inner.operands) == len(inner.results) == 1 and "cast" in inner.name)
            forward_operands(working_copy, (cast for cast in casts if cast.operands[0].type == cast.result.type))

    def convert_type(type: Type) -> Type:
        return type.with_element(types.I32) if isinstance(type, ShapedType) and type.element == types.INDEX else type

    convert_types(working_copy, convert_type)


def _shrink_extents(
    working_copy: WorkingCopy, extents: frozenset[int], new_extent: int, related: RelatedNumbers
) -> None:
    substitutions = {extent - 1: new_extent - 1 for extent in extents} if related is RelatedNumbers.LAST_INDICES else {}
    substitutions |= {} if related is RelatedNumbers.NOTHING else dict.fromkeys(extents, new_extent)

    def shrink_shape(type: ShapedType) -> ShapedType:
        return type.with_shape(tuple(new_extent if n in extents else n for n in type.shape)) if type.ranked else type

    def shrink_type(type: Type) -> Type:
        if isinstance(type, ShapedType):
            return shrink_shape(type)
        text = _EXTENT.sub(lambda extent: str(new_extent) if int(extent[0]) in extents else extent[0], type)
        return type if text == type else Type(text)

    def shrink_attribute(leaf: Attribute) -> Attribute:
        match leaf:
            case DenseAttr() if (type := shrink_shape(leaf.type)) != leaf.type:
                return slice_corner(leaf, type, last=related is RelatedNumbers.LAST_INDICES)
            case IntArray(values):
                return replace(leaf, values=tuple(substitutions.get(n, n) for n in values))
            case IntAttr(value, types.INDEX):
                return replace(leaf, value=substitutions.get(value, value))
            case AffineMap(results=results):
                return replace(
                    leaf, results=tuple(substitutions.get(n, n) if isinstance(n, int) else n for n in results)
                )
        return leaf

    for op in working_copy.module.walk():
        rewrite_leaves(op, shrink_attribute)
    convert_types(working_copy, shrink_type)
