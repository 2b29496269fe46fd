"""Affine expressions over the induction variables and symbols that are in scope."""

from fuzzer.generators.builder import Builder
from fuzzer.generators.edges import Edge, wrap_integer
from fuzzer.generators.loop_nests import ElementAccess
from fuzzer.ir.affine import AffineMap, Binary, Dim, Expr, Sym
from fuzzer.ir.core import Value

_ASSUMED_RANGE = (0, 3)  # For values of unknown range, in unconstrained mode.


def add_constant(expr: Expr, number: int) -> Expr:
    return Binary("+", expr, wrap_integer(number, 64)) if number else expr


class AffineOperands:
    """The operands of one affine map or set, collected as its expressions refer to them."""

    def __init__(self, b: Builder) -> None:
        self.b = b
        self.dims: list[Value] = []
        self.symbols: list[Value] = []

    @property
    def operands(self) -> list[Value]:
        return self.dims + self.symbols

    def build_map(self, *results: Expr) -> AffineMap:
        return AffineMap(len(self.dims), len(self.symbols), results)

    def add_dim(self, value: Value) -> Dim:
        if value not in self.dims:
            self.dims.append(value)
        return Dim(self.dims.index(value))

    def add_symbol(self, value: Value) -> Sym:
        if value not in self.symbols:
            self.symbols.append(value)
        return Sym(self.symbols.index(value))

    def draw_expr(self, depth: int = 2) -> Expr:
        """In safe mode its operands are small and its divisors positive."""
        b = self.b
        variant = b.draw(8) if depth else 0
        if variant == 0:
            return self.add_dim(b.pick(b.dims)) if b.dims and b.draw(4) < 3 else self.add_symbol(b.pick_symbol())
        left = self.draw_expr(depth - 1)
        if variant == 1:
            return Binary("+", left, b.pick(Edge.BOUND.extreme) if b.odd() else b.draw_int(-9, 9))
        if variant <= 3:
            right = self.draw_expr(depth - 1)
            return Binary("+", left, right if variant == 2 else Binary("*", right, -1))
        symbol = self.add_symbol(b.pick_symbol()) if b.draw(8) == 7 else None
        if variant == 4:
            return Binary("*", left, symbol if symbol is not None else b.draw_int(-4, 8))
        divisor = add_constant(symbol, int(b.safe)) if symbol is not None else b.draw_number(Edge.DIVISOR)
        return Binary(("mod", "floordiv", "ceildiv")[variant - 5], left, divisor)

    def draw_subscript(self, extent: int, preferred: Value | None) -> Expr:
        """Draw an expression in [0, extent), except in edge cases: usually the `preferred` induction variable."""
        b = self.b
        if b.odd():
            return b.pick((extent, *Edge.POSITION.extreme)) if b.draw(2) else self.draw_expr()
        variant = b.draw(16)
        if variant == 15 or extent <= 0 or (preferred is None and variant < 12):
            return b.draw(min(extent, 64) or 1)
        value = b.pick_symbol() if preferred is None else preferred if variant < 13 else b.pick(b.dims)
        expr: Expr = self.add_symbol(value) if preferred is None else self.add_dim(value)
        low, high = b.ranges.get(value, _ASSUMED_RANGE)
        if variant in (8, 9):  # Skewed, by another loop or by a symbol.
            other = b.pick(b.dims) if variant == 8 else b.pick_symbol()
            other_low, other_high = b.ranges.get(other, _ASSUMED_RANGE)
            expr = Binary("+", expr, self.add_dim(other) if variant == 8 else self.add_symbol(other))
            low, high = low + other_low, high + other_high
        elif variant == 10:
            factor = b.pick((-1, 2, -1, 3))
            expr, (low, high) = Binary("*", expr, factor), sorted((low * factor, high * factor))
        elif variant == 11:
            expr, low, high = Binary("floordiv", expr, 2), low // 2, high // 2
        elif variant == 12 and preferred is not None:  # A row stride that is known only at run time.
            width = b.pick_symbol()
            products = [n * m for n in (low, high) for m in b.ranges.get(width, _ASSUMED_RANGE)]
            expr, low, high = Binary("*", expr, self.add_symbol(width)), min(products), max(products)
        slack = extent - 1 - (high - low)
        if slack < 0:
            return Binary("mod", expr, extent) if b.safe or b.draw(4) == 3 else expr
        return add_constant(expr, -low + (b.draw(min(slack, 3) + 1) if b.draw(2) else 0))


def draw_affine_access(b: Builder, buffer: Value, lanes: int = 1) -> ElementAccess:
    """Draw an access that leaves space for `lanes` elements along the last axis."""
    operands, extents = AffineOperands(b), b.get_extents(buffer)
    results = []
    for axis, extent in enumerate(extents):
        preferred = b.dims[(axis - len(extents)) % len(b.dims)] if b.dims else None
        capacity = (8 if extent is None else extent) - (lanes - 1) * (axis == len(extents) - 1)
        results.append(operands.draw_subscript(capacity, preferred))
    return ElementAccess(operands.operands, operands.build_map(*results))


def draw_access(b: Builder, buffer: Value) -> ElementAccess:
    """Draw an affine access if the program uses that dialect, and otherwise a memref access."""
    return draw_affine_access(b, buffer) if "affine" in b.config.dialects else ElementAccess(b.pick_indices(buffer))
