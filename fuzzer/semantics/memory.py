"""Buffers, the memrefs that view them, and data race detection for parallel loops."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import lru_cache
from typing import Literal

from fuzzer.dialects.memref import get_layout_text as layout_text
from fuzzer.dialects.memref import get_strides_and_offset
from fuzzer.ir.affine import AffineMap, make_identity_map
from fuzzer.ir.attribute_parser import parse_attribute
from fuzzer.ir.types import ShapedType
from fuzzer.semantics.faults import DataRace, UndefinedBehaviour, Unsupported
from fuzzer.semantics.indexing import Ints, fill_dynamic, get_strides, iterate_points, list_positions, may_overlap
from fuzzer.semantics.maps import compile_map, get_linear_form, is_linear
from fuzzer.semantics.reinterpreted_views import Cells, resolve_positions
from fuzzer.semantics.values import UNINITIALIZED, Datum, Shaped, count_elements, make_splat, make_use_fault

IterationOrder = Literal["forward", "backward"] | None


class Origin(Enum):
    HEAP = auto()
    STACK = auto()
    GLOBAL = auto()
    CONSTANT = auto()
    TENSOR = auto()  # The buffer may alias a tensor.


@dataclass(frozen=True, slots=True)
class DynamicLayout:
    """Determines the offset and the strides that a memref type gives as `?`."""

    offset: int = 0
    inner_stride: int = 1
    padding: int = 0  # Unused elements after each dimension.
    column_major: bool = False


DENSE = DynamicLayout()


@dataclass(slots=True, eq=False)
class Buffer:
    """One allocation."""

    origin: Origin
    writable: bool = True
    freed: bool = False
    serial: int = field(default_factory=itertools.count().__next__)


@dataclass(slots=True, eq=False)
class View:
    """A memref. `cells` is its entire buffer, interpreted as its element type."""

    buffer: Buffer
    cells: Cells
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]

    @staticmethod
    def from_elements(
        type: ShapedType,
        shape: Ints,
        elements: Iterable[Datum],
        origin: Origin = Origin.HEAP,
        dynamic: DynamicLayout = DENSE,
    ) -> View:
        """Allocate a buffer in the layout of `type`, and initialize it with `elements`."""
        view = allocate_view(type, shape, None, origin, dynamic)
        for position, element in zip(view.list_positions(), elements, strict=True):
            view.cells[position] = element
        return view

    def read(self) -> Shaped:
        return Memory().read_all(self)

    def with_layout(self, offset: int, shape: Ints, strides: Ints) -> View:
        return View(self.buffer, self.cells, offset, tuple(shape), tuple(strides))

    def get_position(self, indices: Sequence[Datum]) -> int:
        position, shape, strides, axis = self.offset, self.shape, self.strides, 0
        if len(indices) != len(shape):
            raise ValueError("the number of indices is not the rank")
        for index in indices:  # This is the hottest loop of most runs, and `zip` would double its cost.
            if type(index) is not int:
                raise make_use_fault(index, "index")
            if not 0 <= index < shape[axis]:
                raise UndefinedBehaviour("access out of bounds")
            position += index * strides[axis]
            axis += 1  # noqa: SIM113
        if not 0 <= position < len(self.cells):
            raise UndefinedBehaviour("access out of bounds")
        return position

    def list_positions(self) -> list[int]:
        return self.check_positions(list_positions(self.offset, self.shape, self.strides))

    def check_positions(self, positions: list[int]) -> list[int]:
        """Return `positions` if they are within the buffer. The extents of a view may exceed it."""
        if positions and (min(positions) < 0 or max(positions) >= len(self.cells)):
            raise UndefinedBehaviour("access out of bounds")
        return positions


@dataclass(frozen=True, slots=True)
class Strided:
    """A strided layout, with None for `?`."""

    offset: int | None
    strides: tuple[int | None, ...]


@lru_cache(1024)
def get_layout(type: ShapedType) -> Strided | AffineMap | None:
    """Return the layout of `type`, or None for the identity."""
    text = layout_text(type) or ""
    if text and (strides_and_offset := get_strides_and_offset(type)):
        return Strided(strides_and_offset[1], strides_and_offset[0])
    if text.startswith("affine_map") and isinstance(map := parse_attribute(text), AffineMap):
        return None if map == make_identity_map(type.rank) else map
    if text or len(type.extra) > 1:
        raise Unsupported("unknown memref layout")
    return None


def has_strides(type: ShapedType) -> bool:
    layout = get_layout(type)
    return not isinstance(layout, AffineMap) or (len(layout.results) == 1 and is_linear(layout.results[0]))


def allocate_view(
    type: ShapedType, shape: Ints, symbols: Ints | None, origin: Origin, dynamic: DynamicLayout = DENSE
) -> View:
    """Allocate an uninitialized buffer. Without `symbols`, `dynamic` determines the `?` entries of the layout."""
    size, layout = count_elements(shape), get_layout(type)
    offset, strides = 0, get_strides(shape)
    if isinstance(layout, Strided):
        if symbols is None:
            offset = dynamic.offset if layout.offset is None else layout.offset
            strides = _choose_strides(shape, layout.strides, dynamic)
        else:
            offset, *rest = fill_dynamic((layout.offset, *layout.strides), iter(symbols))
            strides = tuple(rest)
    elif layout is not None:
        if symbols is None and layout.symbols:
            raise Unsupported("memref layout with symbols")
        if has_strides(type):
            offset, strides = get_linear_form(layout, symbols or ())
        else:  # No op can observe the positions of the elements, provided that they are distinct.
            apply = compile_map(layout)
            if len({tuple(apply((*point, *(symbols or ())))) for point in iterate_points(shape)}) != size:
                raise Unsupported("memref layout that overlaps itself")
    if layout is not None and size:
        if may_overlap(shape, strides):
            raise Unsupported("memref layout that overlaps itself")
        spans = [(extent - 1) * stride for extent, stride in zip(shape, strides, strict=True)]
        if offset + sum(span for span in spans if span < 0) < 0:
            raise Unsupported("memref layout with a negative position")
        size = count_elements([offset + sum(span for span in spans if span > 0) + 1])
    buffer = Buffer(origin, origin not in (Origin.CONSTANT, Origin.TENSOR))
    return View(buffer, [make_splat(type.element, UNINITIALIZED)] * size, offset, tuple(shape), strides)


def _choose_strides(shape: Ints, static_strides: Sequence[int | None], dynamic: DynamicLayout) -> tuple[int, ...]:
    """Return `static_strides` with each None replaced by a stride that exceeds the span of the earlier axes."""
    span = 1 + sum(
        abs(stride) * max(extent - 1, 0) for extent, stride in zip(shape, static_strides, strict=True) if stride
    )
    span = span * dynamic.inner_stride + (dynamic.padding if any(static_strides) else 0)
    strides = [stride or 0 for stride in static_strides]
    for axis in range(len(shape)) if dynamic.column_major else reversed(range(len(shape))):
        if static_strides[axis] is None:
            strides[axis] = span
            span = span * max(shape[axis], 1) + dynamic.padding
    return tuple(strides)


MemoryLocation = tuple[Buffer, int]


@dataclass(slots=True)
class Accesses:
    reads: set[MemoryLocation] = field(default_factory=set)
    writes: set[MemoryLocation] = field(default_factory=set)

    def merge(self, other: Accesses) -> None:
        self.reads |= other.reads
        self.writes |= other.writes


def _get_locations(view: View, positions: Iterable[int]) -> Iterator[MemoryLocation]:
    return zip(itertools.repeat(view.buffer), resolve_positions(view.cells, positions))


class Memory:
    """Performs all memory accesses, and records those inside a parallel loop."""

    __slots__ = ("accesses", "order")

    def __init__(self, order: IterationOrder = None) -> None:
        self.order = order
        self.accesses: Accesses | None = None

    def load(self, view: View, *indices: Datum) -> Datum:
        position = _require_live(view).get_position(indices)
        if self.accesses is not None:
            self.accesses.reads.update(_get_locations(view, [position]))
        return view.cells[position]

    def store(self, value: Datum, view: View, *indices: Datum) -> None:
        position = _require_writable(view).get_position(indices)
        if self.accesses is not None:
            self.accesses.writes.update(_get_locations(view, [position]))
        view.cells[position] = value

    def read(self, view: View, positions: Sequence[int]) -> list[Datum]:
        cells = _require_live(view).cells
        if self.accesses is not None:
            self.accesses.reads.update(_get_locations(view, positions))
        return [cells[position] for position in positions]

    def write(self, view: View, positions: Sequence[int], values: Iterable[Datum]) -> None:
        cells = (_require_writable(view) if positions else view).cells
        if self.accesses is not None:
            self.accesses.writes.update(_get_locations(view, positions))
        for position, value in zip(positions, values, strict=True):
            cells[position] = value

    def read_all(self, view: View) -> Shaped:
        return Shaped(view.shape, self.read(view, _require_live(view).list_positions()))

    def iterate_parallel[T](self, iterations: Iterable[T]) -> Iterator[T]:
        """Yield each iteration. Raises DataRace if two of them conflict, unless `order` is set."""
        if self.order:
            yield from reversed([*iterations]) if self.order == "backward" else iterations
            return
        outer, previous = self.accesses, Accesses()
        for iteration in iterations:
            self.accesses = current = Accesses()
            yield iteration
            if current.writes & previous.writes or current.writes & previous.reads or current.reads & previous.writes:
                raise DataRace("data race")
            previous.merge(current)
        self.accesses = outer
        if outer is not None:
            outer.merge(previous)


def _require_live(view: Datum) -> View:
    if type(view) is not View:
        raise make_use_fault(view, "memref")
    if view.buffer.freed:
        raise UndefinedBehaviour("use after free")
    return view


def _require_writable(view: Datum) -> View:
    live = _require_live(view)
    if not live.buffer.writable:
        if live.buffer.origin is Origin.CONSTANT:
            raise UndefinedBehaviour("write to a constant")
        raise Unsupported("write to a buffer that a tensor or clone shares")
    return live


def free_buffer(view: Datum) -> None:
    if type(view) is not View:
        raise make_use_fault(view, "memref")
    if view.buffer.freed:
        raise UndefinedBehaviour("double free")
    if view.buffer.origin is Origin.TENSOR:
        raise Unsupported("dealloc of a tensor's buffer")
    if view.buffer.origin is not Origin.HEAP:
        raise UndefinedBehaviour("dealloc of memory that is not on the heap")
    view.buffer.freed = True
