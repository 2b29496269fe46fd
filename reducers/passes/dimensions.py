"""Drops dimensions of shapes and of loop nests, with the corresponding indices, bounds and array entries."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from fuzzer.ir import types
from fuzzer.ir.affine import AffineMap, Dim, iter_variables
from fuzzer.ir.attributes import ArrayAttr, Attribute, DenseAttr, IntArray
from fuzzer.ir.core import Operation
from fuzzer.ir.types import DYNAMIC, ShapedType, Type
from reducers.editing import brackets, conventions
from reducers.editing.conventions import drop_items
from reducers.editing.dense import create_dense_list, expand_elements
from reducers.editing.ir_repair import CLEANUP
from reducers.editing.maps import drop_input
from reducers.editing.reduction_state import LazyCandidate, ReductionState
from reducers.editing.type_rewriting import collect_types, convert_types
from reducers.editing.working_copy import WorkingCopy

# Arrays in which each `?` refers to an operand, and the operand group of each.
_SLICE_LISTS = {"static_offsets": -3, "static_sizes": -2, "static_strides": -1}
_LOOP_LISTS = {"staticLowerBound": 0, "staticUpperBound": 1, "staticStep": 2}
_MAPS, _ITERATORS, _BASIS = "indexing_maps", "iterator_types", "static_basis"
_STRIDES = re.compile(r"(?P<head>strided<\[)(?P<strides>[^\]]*)")
_LEVELS = re.compile(
    r"(?P<head>#sparse_tensor\.encoding<\{\s*map = )\((?P<dimensions>[\w, ]*)\) -> \((?P<levels>[^=}]*)\)"
)


def lower_ranks(state: ReductionState) -> Iterator[LazyCandidate]:
    """Drop the same dimensions from all shapes of one rank, so that the types of ops stay consistent."""
    for rank in sorted({type.rank for type in collect_types(state.ops) if isinstance(type, ShapedType)}, reverse=True):
        for dropped in _list_drop_sets(rank):
            yield CLEANUP.propose(state, (rank, dropped), _lower_rank, rank, dropped)


def drop_loop_dimensions(state: ReductionState) -> Iterator[LazyCandidate]:
    """Drop loops from an op that is a loop nest. The repair replaces their induction variables."""
    for op in state.ops:
        if op.regions and op.regions[0].blocks and not conventions.has_implied_region(op):
            for dropped in _list_drop_sets(depth := _get_loop_count(op)):
                yield CLEANUP.propose(state, (state.op_ids[op], dropped), _drop_loops, op, depth, dropped)


def shorten_bases(state: ReductionState) -> Iterator[LazyCandidate]:
    """Drop basis elements from the ops that linearize or delinearize an index."""
    for op in state.ops:
        if isinstance(basis := op.props.get(_BASIS), IntArray):
            for dropped in _list_drop_sets(len(basis.values)):
                yield CLEANUP.propose(state, (state.op_ids[op], dropped), _shorten_basis, op, basis, dropped)


def drop_dimensions(type: ShapedType, dropped: Collection[int]) -> ShapedType:
    extra = tuple(_lower_layout_rank(text, dropped) for text in type.extra)
    kept = drop_items(range(type.rank), dropped)
    scalable = tuple(new for new, old in enumerate(kept) if old in type.scalable)
    return types.get_shaped_type(type.kind, tuple(drop_items(type.shape, dropped)), type.element, extra, scalable)


def _lower_layout_rank(text: str, dropped: Collection[int]) -> str:
    """Drop the strides of a layout, or the levels of a sparse encoding, that use the `dropped` dimensions."""
    if match := _STRIDES.match(text):
        strides = drop_items(brackets.split_items(match["strides"]), dropped)
        return f"{match['head']}{', '.join(strides)}{text[match.end() :]}"
    if match := _LEVELS.match(text):
        names = brackets.split_items(match["dimensions"])
        kept = drop_items(names, dropped)
        dropped_names = set(names) - set(kept)
        levels = brackets.split_items(match["levels"])
        levels = tuple(level for level in levels if dropped_names.isdisjoint(re.findall(r"\w+", level)))
        return f"{match['head']}({', '.join(kept)}) -> ({', '.join(levels)}){text[match.end() :]}"
    return text


def _list_drop_sets(count: int) -> list[tuple[int, ...]]:
    """Return the sets of positions to drop: all but one, then each single one."""
    if count < 2:
        return []
    all_but_one = [tuple(drop_items(range(count), [kept])) for kept in reversed(range(count))]
    return list(dict.fromkeys([*all_but_one, *((position,) for position in range(count))]))


def _get_loop_count(op: Operation) -> int:
    """Return the number of loops. Lower bounds, upper bounds and steps are three arrays or three operand ranges."""
    if op.name == "affine.parallel":
        return len(op.body.args)
    if isinstance(steps := op.props.get("staticStep"), IntArray):
        return len(steps.values)
    return len(op.body.args) if len(op.operands) == 3 * len(op.body.args) + len(op.results) else 0


def _drop_loops(working_copy: WorkingCopy, original: Operation, depth: int, dropped: Collection[int]) -> None:
    op = working_copy.ops[original]
    op.body.args = drop_items(op.body.args, dropped)
    if op.name == "affine.parallel":
        _drop_affine_bounds(op, depth, dropped)
    elif not _drop_entries(op, _LOOP_LISTS, dropped):
        conventions.drop_operands(op, {group * depth + position for group in range(3) for position in dropped})


def _drop_affine_bounds(op: Operation, depth: int, dropped: Collection[int]) -> None:
    """Each loop has a group of results in each of two maps."""
    for side in ("lowerBounds", "upperBounds"):
        bounds, groups = op.props[f"{side}Map"], op.props[f"{side}Groups"]
        if isinstance(bounds, AffineMap) and isinstance(groups, DenseAttr):
            sizes = expand_elements(groups)
            loops = [loop for loop, size in enumerate(sizes) for _ in range(size)]
            results = tuple(result for result, loop in zip(bounds.results, loops, strict=True) if loop not in dropped)
            op.props[f"{side}Map"] = replace(bounds, results=results)
            op.props[f"{side}Groups"] = create_dense_list(drop_items(sizes, dropped), groups.type)
    op.props["steps"] = _drop_attribute_entries("steps", op.props["steps"], depth, dropped)


def _shorten_basis(working_copy: WorkingCopy, original: Operation, basis: IntArray, dropped: Collection[int]) -> None:
    """The indices align with the end of the basis, since the outermost index can have no basis element."""
    op = working_copy.ops[original]
    dynamic = [position for position, entry in enumerate(basis.values) if entry == DYNAMIC]
    fixed = len(op.operands) - len(dynamic)
    operands = [fixed + number for number, position in enumerate(dynamic) if position in dropped]
    indices = [max(fixed, len(op.results)) - len(basis.values) + position for position in dropped]
    if len(op.results) > 1:
        op.results = drop_items(op.results, indices)
    else:
        operands += indices
    conventions.drop_operands(op, operands)
    op.props[_BASIS] = replace(basis, values=tuple(drop_items(basis.values, dropped)))


def _lower_rank(working_copy: WorkingCopy, rank: int, dropped: Collection[int]) -> None:
    def lower_type(type: Type) -> Type:
        return drop_dimensions(type, dropped) if isinstance(type, ShapedType) and type.rank == rank else type

    for op in working_copy.module.walk():
        is_affected = any(lower_type(value.type) != value.type for value in (*op.operands, *op.results))
        if is_affected and not _drop_entries(op, _SLICE_LISTS, dropped):
            conventions.drop_operands(op, _find_dimension_operands(op, rank, dropped))
            op.props = {name: _drop_attribute_entries(name, value, rank, dropped) for name, value in op.props.items()}
            _drop_unused_iterators(op)
    convert_types(working_copy, lower_type)


def _drop_entries(op: Operation, lists: dict[str, int], dropped: Collection[int]) -> bool:
    """Drop entries and their operands from the arrays named in `lists`. Return whether `op` has any of them."""
    arrays = {name: entries for name in lists if isinstance(entries := op.props.get(name), IntArray)}
    for name, entries in arrays.items():
        dynamic = [position for position, entry in enumerate(entries.values) if entry == DYNAMIC]
        operands = zip(dynamic, conventions.get_operand_group(op, lists[name]), strict=False)
        conventions.drop_operands(op, [operand for position, operand in operands if position in dropped])
        op.props[name] = replace(entries, values=tuple(drop_items(entries.values, dropped)))
    return bool(arrays)


def _find_dimension_operands(op: Operation, rank: int, dropped: Collection[int]) -> list[int]:
    """Return the operands to drop: indices, which follow the indexed operand, or the sizes of an allocation."""
    operand_types = [operand.type for operand in op.operands]
    for position, type in enumerate(operand_types):
        indexed = isinstance(type, ShapedType) and type.rank == rank and "map" not in op.props
        if indexed and operand_types[position + 1 : position + 1 + rank] == [types.INDEX] * rank:
            return [position + 1 + dimension for dimension in dropped]
    if op.results and isinstance(result_type := op.result.type, ShapedType) and set(operand_types) == {types.INDEX}:
        is_vector = result_type.kind == "vector"
        sized = [dimension for dimension, extent in enumerate(result_type.shape) if extent is None or is_vector]
        return [position for position, dimension in enumerate(sized) if dimension in dropped]
    return []


def _drop_attribute_entries(name: str, value: Attribute, rank: int, dropped: Collection[int]) -> Attribute:
    """If `value` has one entry per dimension, drop the entries of the `dropped` dimensions."""
    match value:
        case AffineMap(results=results) if len(results) == rank:
            return replace(value, results=tuple(drop_items(results, dropped)))
        case ArrayAttr(maps) if name == _MAPS:
            return ArrayAttr(tuple(_drop_attribute_entries("", item, rank, dropped) for item in maps))
        case ArrayAttr(items) if len(items) == rank and name != _ITERATORS:
            return ArrayAttr(tuple(drop_items(items, dropped)))
        case IntArray(values) if len(values) == rank and name != conventions.SEGMENTS:
            kept = drop_items(values, dropped)
            return replace(value, values=tuple(map(sorted(kept).index, kept) if name.startswith("perm") else kept))
    return value


def _drop_unused_iterators(op: Operation) -> None:
    maps, iterators = op.props.get(_MAPS), op.props.get(_ITERATORS)
    if not isinstance(maps, ArrayAttr) or not isinstance(iterators, ArrayAttr):
        return
    affine = [item for item in maps.items if isinstance(item, AffineMap)]
    used = {variable for item in affine for result in item.results for variable in iter_variables(result)}
    unused = [position for position in range(len(iterators.items)) if Dim(position) not in used]
    for position in reversed(unused):
        affine = [drop_input(item, position, 0) for item in affine]
    op.props[_MAPS] = ArrayAttr(tuple(affine))
    op.props[_ITERATORS] = ArrayAttr(tuple(drop_items(iterators.items, unused)))
