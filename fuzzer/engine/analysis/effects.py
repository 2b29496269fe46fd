"""Memory effects, alias analysis and speculatability."""

from collections.abc import Iterator
from typing import NamedTuple

from fuzzer.dialects import get_op_schema, is_pure, is_terminator
from fuzzer.engine.analysis.structure import get_enclosing_op, is_transparent, match_producer
from fuzzer.engine.constants import match_integer
from fuzzer.engine.expressions import is_total
from fuzzer.ir.affine import AffineMap
from fuzzer.ir.core import Block, Operation, Value
from fuzzer.ir.schema import EffectKind

_MAX_VIEW_DEPTH = 16  # View ops followed to find the base buffer. A longer chain can alias any buffer.


class MemoryEffect(NamedTuple):
    op: Operation
    is_write: bool  # False for a read.
    memref: Value | None  # None if the op can access any memory.


def is_load(op_name: str) -> bool:
    return _get_effect_kinds(op_name) == [EffectKind.READ]


def is_allocation(op_name: str) -> bool:
    return _get_effect_kinds(op_name) == [EffectKind.ALLOCATE]


def _get_effect_kinds(op_name: str) -> list[EffectKind]:
    return [effect.kind for effect in schema.effects] if (schema := get_op_schema(op_name)) else []


def iter_effects(root: Operation) -> Iterator[MemoryEffect]:
    """Yield the effects of `root` and its nested ops. An allocation is unobservable, so it is not an effect."""
    worklist = [root]
    while worklist:
        op = worklist.pop()
        if (schema := get_op_schema(op.name)) and schema.effects:
            for kind, index in schema.effects:
                if index is not None:
                    yield MemoryEffect(op, kind is not EffectKind.READ, op.operands[index])
        elif not _has_no_own_effects(op):
            yield MemoryEffect(op, True, None)
        elif op.regions:
            children = (inner for region in op.regions for block in region.blocks for inner in block.ops)
            worklist += reversed([inner for inner in children if inner.regions or not is_pure(inner.name)])


def _has_no_own_effects(op: Operation) -> bool:
    if op.name.startswith("linalg.") and get_op_schema(op.name):
        return not any(value.type.startswith("memref") for value in op.operands)
    return is_pure(op.name) or is_transparent(op.name) or is_terminator(op.name)


def can_write(op: Operation) -> bool:
    return (bool(op.regions) or not is_pure(op.name)) and any(effect.is_write for effect in iter_effects(op))


def _get_base_memref(memref: Value) -> Value:
    for _ in range(_MAX_VIEW_DEPTH):
        owner = memref.owner
        if not (isinstance(owner, Operation) and (schema := get_op_schema(owner.name)) and schema.view):
            break
        memref = owner.operands[0]
    return memref


def can_alias(first: Value, second: Value) -> bool:
    """Arguments can alias each other and any global. Only a local allocation is known to be disjoint from them."""
    first, second = _get_base_memref(first), _get_base_memref(second)
    if first is second:
        return True
    first_global, second_global = (match_producer(memref, "memref.get_global") for memref in (first, second))
    if first_global and second_global:
        return first_global.props["name"] == second_global.props["name"]
    return not (_is_root_buffer(first) and _is_root_buffer(second) and (_is_alloc(first) or _is_alloc(second)))


def _is_alloc(memref: Value) -> bool:
    return isinstance(memref.owner, Operation) and is_allocation(memref.owner.name)


def _is_root_buffer(memref: Value) -> bool:
    """Return whether `memref` is a function argument, an allocation or a global, and so no alias of an allocation."""
    if isinstance(memref.owner, Block):
        function = get_enclosing_op(memref)
        return function is not None and function.name == "func.func" and memref.owner is function.body
    return _is_alloc(memref) or memref.owner.name == "memref.get_global"


def is_speculatable(op: Operation) -> bool:
    """Return whether `op` is safe to execute on a path where the original program would not execute it."""
    if op.regions or not (schema := get_op_schema(op.name)) or not schema.pure:
        return False
    if schema.divides:
        return match_integer(op.operands[1]) not in (None, 0, -1)
    if op.name in ("affine.apply", "affine.min", "affine.max"):
        return all(map(is_total, op.get_prop("map", AffineMap).results))
    return schema.speculatable
