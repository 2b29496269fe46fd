"""Edits that affine maps and integer sets have in common."""

from dataclasses import replace

from fuzzer.ir.affine import AffineMap, Dim, Expr, IntegerSet, Sym, substitute_variables

Affine = AffineMap | IntegerSet


def get_expressions(old: Affine) -> list[Expr]:
    return list(old.results) if isinstance(old, AffineMap) else [expr for expr, _ in old.constraints]


def replace_expressions[A: Affine](old: A, new: list[Expr]) -> A:
    if isinstance(old, AffineMap):
        return replace(old, results=tuple(new))
    return replace(old, constraints=tuple(zip(new, (is_equality for _, is_equality in old.constraints), strict=True)))


def drop_input[A: Affine](old: A, position: int, number: int) -> A:
    """Substitute `number` for the input at `position`. Dimensions are counted first, then symbols."""
    removed = Dim(position) if position < old.dims else Sym(position - old.dims)

    def substitute(variable: Dim | Sym) -> Expr:
        if type(variable) is not type(removed) or variable.position < removed.position:
            return variable
        return number if variable == removed else replace(variable, position=variable.position - 1)

    new = replace_expressions(old, [substitute_variables(expr, substitute) for expr in get_expressions(old)])
    return replace(new, dims=old.dims - 1) if position < old.dims else replace(new, symbols=old.symbols - 1)
