"""Folds and patterns for `affine`."""

from collections.abc import Sequence

from fuzzer.dialects import affine
from fuzzer.dialects.declare.clauses import set_segments
from fuzzer.engine.analysis.loops import get_init_values
from fuzzer.engine.analysis.structure import is_top_level, match_producer
from fuzzer.engine.constants import match_integer, read_size, size_of
from fuzzer.engine.context import Context
from fuzzer.engine.editing import Rewrite
from fuzzer.engine.expressions import count_terms, evaluate_map, is_total, substitute
from fuzzer.engine.fixes import Fix
from fuzzer.engine.folds.rules import Constants, FoldResult, folds, rewrites
from fuzzer.engine.folds.scf import inline_region
from fuzzer.engine.folds.tensor import element_at, get_splat_element, is_in_bounds
from fuzzer.ir.affine import AffineMap, Dim, Expr, IntegerSet, Sym, iter_variables
from fuzzer.ir.attributes import DenseAttr, IntAttr
from fuzzer.ir.core import Operation, Value
from fuzzer.ir.types import INDEX

_MAX_TERMS = 32  # Composition can double an expression at every step.


@folds("affine.apply", "affine.min", "affine.max")
def fold_map(op: Operation, constants: Constants, context: Context) -> FoldResult:
    map = op.get_prop("map", AffineMap)
    if results := evaluate_map(map, [read_size(constant) for constant in constants]):
        return IntAttr(int(max(results) if op.name == "affine.max" else min(results)), INDEX)
    if len(map.results) == 1 and isinstance(result := map.results[0], Dim | Sym):
        return op.operands[result.position + (map.dims if isinstance(result, Sym) else 0)]
    return None


@folds("affine.load")
def fold_global_load(op: Operation, constants: Constants, context: Context) -> FoldResult:
    get_global = match_producer(op.operands[0], "memref.get_global")
    global_op = context.symbols.resolve_symbol(get_global, "name") if get_global else None
    dense = global_op.props.get("initial_value") if global_op and "constant" in global_op.props else None
    if not isinstance(dense, DenseAttr):
        return None
    if splat := get_splat_element(dense, context):
        return splat
    indices = evaluate_map(op.get_prop("map", AffineMap), [read_size(constant) for constant in constants[1:]])
    if indices is None or (not is_in_bounds(indices, dense.type) and context.has_fix(Fix.GLOBAL_LOAD_BOUNDS)):
        return None
    return element_at(dense, indices, context)


def _match_composable(value: Value) -> Operation | None:
    """Return the `affine.apply` that defines `value`, if its symbol operands are valid symbols at every use."""
    apply = match_producer(value, "affine.apply")
    if apply is None:
        return None
    map = apply.get_prop("map", AffineMap)
    return apply if all(is_top_level(symbol) for symbol in apply.operands[map.dims :]) else None


def _compose_operands(map: AffineMap, operands: Sequence[Value]) -> tuple[AffineMap, list[Value]] | None:
    """Rewrite `map` without constant, computed, duplicate or unused `operands`. Return None if there are none."""
    if not operands:
        return None
    dims: dict[Value, Dim] = {}
    symbols: dict[Value, Sym] = {}

    def build_expr(value: Value, is_symbol: bool, compose: bool) -> Expr:
        if (number := match_integer(value)) is not None:
            return number
        if compose and (apply := _match_composable(value)):
            inner = apply.get_prop("map", AffineMap)
            inputs = [build_expr(arg, is_symbol or i >= inner.dims, False) for i, arg in enumerate(apply.operands)]
            return substitute(inner.results[0], inputs, inner.dims)
        return symbols.setdefault(value, Sym(len(symbols))) if is_symbol else dims.setdefault(value, Dim(len(dims)))

    inputs = [build_expr(value, i >= map.dims, True) for i, value in enumerate(operands)]
    results = [substitute(result, inputs, map.dims) for result in map.results]
    if not all(is_total(result) and count_terms(result) <= _MAX_TERMS for result in results):
        return None
    used = {variable for result in results for variable in iter_variables(result)}
    kept_dims = [value for value, dim in dims.items() if dim in used]
    kept_symbols = [value for value, symbol in symbols.items() if symbol in used]
    if [*kept_dims, *kept_symbols] == operands:
        return None
    renumbering: dict[Expr, Expr] = {dims[value]: Dim(i) for i, value in enumerate(kept_dims)}
    renumbering |= {symbols[value]: Sym(i) for i, value in enumerate(kept_symbols)}
    inputs = [renumbering.get(dim, 0) for dim in dims.values()] + [renumbering.get(sym, 0) for sym in symbols.values()]
    renumbered = tuple(substitute(result, inputs, len(dims)) for result in results)
    return AffineMap(len(kept_dims), len(kept_symbols), renumbered), [*kept_dims, *kept_symbols]


@rewrites(*(f"affine.{name}" for name in ("apply", "min", "max", "load", "store", "vector_load", "vector_store")))
def compose_map(op: Operation, context: Context) -> Rewrite | None:
    map = op.get_prop("map", AffineMap)
    start = len(op.operands) - map.dims - map.symbols
    if (composed := _compose_operands(map, op.operands[start:])) is None:
        return None
    op.props["map"], op.operands = composed[0], op.operands[:start] + composed[1]
    return Rewrite([op])


@rewrites("affine.for")
def compose_bounds(op: Operation, context: Context) -> Rewrite | None:
    old_lower, old_upper = affine.get_for_bounds(op)
    lower, upper = _compose_operands(*old_lower), _compose_operands(*old_upper)
    if lower is None and upper is None:
        return None
    op.props["lowerBoundMap"], lower_operands = lower or old_lower
    op.props["upperBoundMap"], upper_operands = upper or old_upper
    set_segments(op, lower_operands, upper_operands, get_init_values(op))
    return Rewrite([op])


@rewrites("affine.if")
def inline_settled_condition(op: Operation, context: Context) -> Rewrite | None:
    condition = op.get_prop("condition", IntegerSet)
    map = AffineMap(condition.dims, condition.symbols, tuple(expr for expr, _ in condition.constraints))
    values = evaluate_map(map, [size_of(operand) for operand in op.operands])
    if values is None:
        return None
    pairs = zip(values, condition.constraints, strict=True)
    is_taken = all(value == 0 if is_equality else value >= 0 for value, (_, is_equality) in pairs)
    return inline_region(op, op.regions[0 if is_taken else 1])
