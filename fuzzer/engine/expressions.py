"""Arithmetic on affine expressions. Terms are not reassociated, so simplification introduces no overflow."""

from collections.abc import Sequence

from fuzzer.engine.checked import Int64, ceil_div, is_int64, try_add, try_mul
from fuzzer.ir.affine import AffineMap, Binary, Dim, Expr

DIVISION_OPS = ("mod", "floordiv", "ceildiv")


def build_binary(op: str, left: Expr, right: Expr) -> Expr:
    """Return `Binary(op, left, right)`, folded where folding is exact."""
    if isinstance(left, int) and isinstance(right, int):
        value = _evaluate_binary(op, Int64(left), Int64(right)) if is_int64(left) and is_int64(right) else None
        return Binary(op, left, right) if value is None else int(value)
    if isinstance(left, int) and op not in DIVISION_OPS:
        left, right = right, left
    if right == 1 and op != "+":
        return 0 if op == "mod" else left
    if right == 0 and op not in DIVISION_OPS:
        return left if op == "+" else 0
    if op == "+" and isinstance(right, int) and isinstance(left, Binary) and left.op == "+":
        total = try_add(left.right, right) if isinstance(left.right, int) else None
        if total is not None:
            return build_binary("+", left.left, int(total))
    return Binary(op, left, right)


def _evaluate_binary(op: str, left: Int64, right: Int64) -> Int64 | None:
    if op not in DIVISION_OPS:
        return try_add(left, right) if op == "+" else try_mul(left, right)
    if right <= 0:
        return None
    if op == "ceildiv":
        return ceil_div(left, right)
    remainder = left % right
    if op == "mod":
        return remainder + right if remainder < 0 else remainder
    return left / right - (remainder < 0)


def substitute(expr: Expr, inputs: Sequence[Expr], dim_count: int) -> Expr:
    """Replace the variables of `expr` with `inputs` (`dim_count` dimensions, then the symbols), and simplify."""
    if isinstance(expr, Binary):
        left, right = substitute(expr.left, inputs, dim_count), substitute(expr.right, inputs, dim_count)
        return build_binary(expr.op, left, right)
    if isinstance(expr, int):
        return expr
    return inputs[expr.position if isinstance(expr, Dim) else dim_count + expr.position]


def evaluate_map(map: AffineMap, operands: Sequence[Int64 | None]) -> list[Int64] | None:
    """Return the results of `map`, or None unless the known `operands` determine all of them."""
    inputs = [Dim(index) if operand is None else int(operand) for index, operand in enumerate(operands)]
    results = []
    for expr in map.results:
        result = substitute(expr, inputs, map.dims)
        if not isinstance(result, int) or not is_int64(result):
            return None
        results.append(Int64(result))
    return results


def is_total(expr: Expr) -> bool:
    """Return whether `expr` is defined for all inputs, that is, it divides only by positive constants."""
    if not isinstance(expr, Binary):
        return True
    if expr.op in DIVISION_OPS and not (isinstance(expr.right, int) and expr.right > 0):
        return False
    return is_total(expr.left) and is_total(expr.right)


def count_terms(expr: Expr) -> int:
    return count_terms(expr.left) + count_terms(expr.right) if isinstance(expr, Binary) else 1
