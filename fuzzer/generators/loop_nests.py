"""Counted loops, and loops over every element of a buffer."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from fuzzer.dialects.declare.shape import get_types, require_shaped
from fuzzer.generators.base_builder import BaseBuilder
from fuzzer.generators.scopes import Values
from fuzzer.ir.affine import AffineMap, make_identity_map
from fuzzer.ir.attributes import IntAttr
from fuzzer.ir.core import Block, Operation, Value
from fuzzer.ir.types import INDEX, Shape


@dataclass(frozen=True, slots=True)
class ElementAccess:
    """The indices of a buffer element, accessed by affine ops if `map` is set and otherwise by memref ops."""

    operands: Values
    map: AffineMap | None = None

    def load(self, b: BaseBuilder, buffer: Value) -> Value:
        operands, element = (buffer, *self.operands), require_shaped(buffer).element
        if self.map:
            return b.emit("affine.load", operands, element, map=self.map)
        return b.emit("memref.load", operands, element)

    def store(self, b: BaseBuilder, value: Value, buffer: Value) -> Operation:
        operands = (value, buffer, *self.operands)
        return b.op("affine.store", operands, map=self.map) if self.map else b.op("memref.store", operands)


@dataclass(frozen=True, slots=True)
class GeneratedBound:
    """A bound of an affine loop."""

    map: AffineMap
    operands: Values = ()

    @staticmethod
    def from_constant(number: int) -> GeneratedBound:
        return GeneratedBound(AffineMap(0, 0, (number,)))


def enter_loop(b: BaseBuilder, induction: Value, iv_range: tuple[int, int], *, affine: bool = False) -> None:
    """Make `induction`, whose inclusive range is `iv_range`, available to accesses in the current scope."""
    b.ranges[induction] = iv_range
    b.inductions = [*b.inductions, induction]
    if affine:
        b.dims = [*b.dims, induction]


@contextmanager
def build_affine_loop(
    b: BaseBuilder, lower: GeneratedBound, upper: GeneratedBound, step: int, span: tuple[int, int], carried: Values = ()
) -> Iterator[Block]:
    """Build an `affine.for` whose induction variable has the inclusive range `span`. The caller ends the body."""
    types = get_types(carried)
    with b.region((INDEX, *types), trip_count=(span[1] - span[0]) // max(step, 1) + 1) as body:
        enter_loop(b, body.args[0], span, affine=True)
        yield body
    groups = (lower.operands, upper.operands, carried)
    bounds = {"lowerBoundMap": lower.map, "upperBoundMap": upper.map}
    b.grouped("affine.for", groups, types, [body], **bounds, step=IntAttr(step, INDEX))


@contextmanager
def _build_axis_loop(b: BaseBuilder, extent: int, affine: bool) -> Iterator[Value]:
    if affine:
        lower, upper = GeneratedBound.from_constant(0), GeneratedBound.from_constant(extent)
        with build_affine_loop(b, lower, upper, 1, (0, extent - 1)) as body:
            yield body.args[0]
            b.op("affine.yield")
        return
    with b.region((INDEX,), trip_count=extent) as body:
        enter_loop(b, body.args[0], (0, extent - 1))
        yield body.args[0]
        b.op("scf.yield")
    b.op("scf.for", (b.constant(0), b.constant(extent), b.constant(1)), (), [body])


@contextmanager
def build_loop_nest(b: BaseBuilder, shape: Shape, *, affine: bool | None = None) -> Iterator[ElementAccess]:
    """Build a perfect loop nest over `shape`. By default the loops are affine if the program uses that dialect."""
    if affine is None:
        affine = "affine" in b.config.dialects
    with ExitStack() as loops:
        inductions = [loops.enter_context(_build_axis_loop(b, 4 if n is None else n, affine)) for n in shape]
        yield ElementAccess(inductions, make_identity_map(len(shape)) if affine else None)
