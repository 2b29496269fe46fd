"""Determines which values are valid dimensions and symbols of an affine map."""

from collections.abc import Sequence

from fuzzer.dialects import registry
from fuzzer.ir.core import Block, Operation, Value

_SCOPES = ("func.func", "builtin.module")
_INDEX_OPS = ("affine.apply", "affine.delinearize_index", "affine.linearize_index")
_DIM_OPS = ("memref.dim", "tensor.dim")
# A value with more transitive operands than this is assumed valid, so that a long chain takes linear time.
_MAX_SEARCH_STEPS = 64


def is_valid_symbol(value: Value) -> bool:
    """Return whether `value` is invariant in its function's loops. Returns True if MLIR's answer is uncertain."""
    pending, budget = [value], _MAX_SEARCH_STEPS
    while pending and (budget := budget - 1):
        value = pending.pop()
        owner = value.owner
        if _is_top_level(value):
            continue
        if isinstance(owner, Block):
            return False
        schema = registry.get_op_schema(owner.name)
        if schema is None or owner.name in _DIM_OPS:
            continue
        if not schema.pure or any(operand.type != "index" for operand in owner.operands):
            return False
        pending += owner.operands
    return True


def is_valid_dim(value: Value) -> bool:
    """Return whether `value` is a symbol, an induction variable of an affine loop, or an affine function of those."""
    pending, budget = [value], _MAX_SEARCH_STEPS
    while pending and (budget := budget - 1):
        value = pending.pop()
        if isinstance(value.owner, Operation) and value.owner.name in _INDEX_OPS and not _is_top_level(value):
            pending += value.owner.operands
        elif not _is_induction_variable(value) and not is_valid_symbol(value):
            return False
    return True


def _is_induction_variable(value: Value) -> bool:
    block = value.owner
    if not isinstance(block, Block) or not block.parent or not (loop := block.parent.parent):
        return False
    return loop.name == "affine.parallel" or (loop.name == "affine.for" and value in block.args[:1])


def check_symbol_operands(op: Operation, symbols: Sequence[Value]) -> str | None:
    """`affine.apply` accepts any index operand, except a dimension that is passed as a symbol."""
    for value in symbols:
        owner = value.owner
        inputs = owner.operands if isinstance(owner, Operation) and owner.name in _INDEX_OPS else [value]
        if inputs and all(map(_is_induction_variable, inputs)):
            return check_map_operands(op, [value], 0, 1)
    return None


def check_map_operands(op: Operation, operands: Sequence[Value], dim_count: int, symbol_count: int) -> str | None:
    if len(operands) != dim_count + symbol_count:
        return f"needs {dim_count + symbol_count} operands for its map or set"
    if all(map(is_valid_dim, operands[:dim_count])) and all(map(is_valid_symbol, operands[dim_count:])):
        return None
    if any(registry.get_op_schema(ancestor.name) is None for ancestor in op.iter_ancestors()):
        return None  # An unknown op may be an affine scope, in which all values visible to it are symbols.
    return "has an operand that is not a valid dimension or symbol"


def _is_top_level(value: Value) -> bool:
    block = value.owner if isinstance(value.owner, Block) else value.owner.parent
    parent_op = block.parent.parent if block and block.parent else None
    return parent_op is None or parent_op.name in _SCOPES
