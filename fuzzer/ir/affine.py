"""Affine expressions, maps and sets. This module represents and prints them; it does not evaluate them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Dim:
    position: int


@dataclass(frozen=True, slots=True)
class Sym:
    position: int


@dataclass(frozen=True, slots=True)
class Binary:
    """As in MLIR, `a - b` is `a + b * -1`."""

    op: str  # "+", "*", "mod", "floordiv" or "ceildiv"
    left: Expr
    right: Expr


Expr = int | Dim | Sym | Binary


def negate_expr(expr: Expr) -> Expr:
    return -expr if isinstance(expr, int) else Binary("*", expr, -1)


def iter_variables(expr: Expr) -> Iterator[Dim | Sym]:
    if isinstance(expr, Binary):
        yield from iter_variables(expr.left)
        yield from iter_variables(expr.right)
    elif not isinstance(expr, int):
        yield expr


def substitute_variables(expr: Expr, get_replacement: Callable[[Dim | Sym], Expr]) -> Expr:
    if isinstance(expr, Binary):
        return Binary(
            expr.op, substitute_variables(expr.left, get_replacement), substitute_variables(expr.right, get_replacement)
        )
    return expr if isinstance(expr, int) else get_replacement(expr)


def _format_variable(variable: Dim | Sym) -> str:
    return f"{'d' if isinstance(variable, Dim) else 's'}{variable.position}"


def format_expr(expr: Expr, format_variable: Callable[[Dim | Sym], str] = _format_variable) -> str:
    if isinstance(expr, int):
        # MLIR parses the magnitude before it applies the sign, and 2**63 overflows a signed 64-bit integer.
        return str(expr) if expr != -(2**63) else f"({expr + 1} - 1)"
    if not isinstance(expr, Binary):
        return format_variable(expr)

    def format_operand(operand: Expr, unparenthesized: tuple[str, ...]) -> str:
        text = format_expr(operand, format_variable)
        return f"({text})" if isinstance(operand, Binary) and operand.op not in unparenthesized else text

    if expr.op != "+":
        return f"{format_operand(expr.left, ())} {expr.op} {format_operand(expr.right, ())}"
    products = ("*", "mod", "floordiv", "ceildiv")
    left, right = format_expr(expr.left, format_variable), expr.right
    if isinstance(right, int) and -(2**63) < right < 0:
        return f"{left} - {-right}"
    if isinstance(right, Binary) and right.op == "*" and right.right == -1:
        return f"{left} - {format_operand(right.left, products)}"
    return f"{left} + {format_operand(right, products)}"


def _format_header(dim_count: int, symbol_count: int) -> str:
    text = f"({', '.join(f'd{i}' for i in range(dim_count))})"
    return f"{text}[{', '.join(f's{i}' for i in range(symbol_count))}]" if symbol_count else text


@dataclass(frozen=True, slots=True)
class AffineMap:
    dims: int
    symbols: int
    results: tuple[Expr, ...]

    def __str__(self) -> str:
        return f"affine_map<{_format_header(self.dims, self.symbols)} -> ({', '.join(map(format_expr, self.results))})>"


def make_identity_map(rank: int) -> AffineMap:
    return AffineMap(rank, 0, tuple(map(Dim, range(rank))))


@dataclass(frozen=True, slots=True)
class IntegerSet:
    dims: int
    symbols: int
    constraints: tuple[tuple[Expr, bool], ...]  # `expr == 0` if the flag is true, otherwise `expr >= 0`.

    def __str__(self) -> str:
        body = ", ".join(f"{format_expr(expr)} {'==' if equal else '>='} 0" for expr, equal in self.constraints)
        return f"affine_set<{_format_header(self.dims, self.symbols)} : ({body})>"
