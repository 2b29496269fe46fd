"""Evaluates affine maps."""

from collections.abc import Callable, Sequence
from operator import add, floordiv, itemgetter, mod, mul

from fuzzer.ir.affine import AffineMap, Binary, Dim, Expr, Sym
from fuzzer.semantics.faults import Unsupported
from fuzzer.semantics.integers import divide_ceiling
from fuzzer.semantics.values import UNKNOWN, Datum, merge_indefinite

_DIVISIONS: dict[str, Callable[[int, int], int]] = {"mod": mod, "floordiv": floordiv, "ceildiv": divide_ceiling}
_OPERATORS: dict[str, Callable[[int, int], int]] = {"+": add, "*": mul, **_DIVISIONS}


def _compile_expr(expr: Expr, dim_count: int) -> Callable[[Sequence[Datum]], Datum]:
    if isinstance(expr, Dim):
        return itemgetter(expr.position)
    if isinstance(expr, Sym):
        return itemgetter(dim_count + expr.position)
    if not isinstance(expr, Binary):
        return lambda _: expr
    left = _compile_expr(expr.left, dim_count)
    right = _compile_expr(expr.right, dim_count)
    combine = _OPERATORS[expr.op]
    divides = expr.op in _DIVISIONS

    def evaluate(operands: Sequence[Datum]) -> Datum:
        a, b = left(operands), right(operands)
        if divides and (type(b) is not int or b <= 0):
            raise Unsupported("affine divisor that is not positive")
        if type(a) is not int or type(b) is not int:
            return merge_indefinite(a, b)
        result = combine(a, b)
        # MLIR simplifies maps as if integers were unbounded, so an overflowing result is unspecified.
        return result if -0x8000000000000000 <= result <= 0x7FFFFFFFFFFFFFFF else UNKNOWN

    return evaluate


def compile_map(map: AffineMap) -> Callable[[Sequence[Datum]], list[Datum]]:
    """Return a function that maps the dimensions, followed by the symbols, to the results of `map`."""
    results = [_compile_expr(expr, map.dims) for expr in map.results]
    if len(results) == 1:
        (only,) = results
        return lambda operands: [only(operands)]
    return lambda operands: [result(operands) for result in results]


def is_linear(expr: Expr) -> bool:
    return not isinstance(expr, Binary) or (
        expr.op not in _DIVISIONS and is_linear(expr.left) and is_linear(expr.right)
    )


def get_linear_form(layout: AffineMap, symbols: Sequence[int] = ()) -> tuple[int, tuple[int, ...]]:
    """Return the offset and the strides of a linear map with one result."""
    apply, axes = compile_map(layout), range(layout.dims)
    (offset,) = apply([*(0 for _ in axes), *symbols])
    unit_vectors = ([int(index == axis) for index in axes] for axis in axes)
    return offset, tuple(apply([*point, *symbols])[0] - offset for point in unit_vectors)
