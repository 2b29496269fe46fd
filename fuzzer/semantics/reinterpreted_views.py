"""The cells of a buffer, read and written as another element type."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import Protocol

from fuzzer.ir.types import I8, Type
from fuzzer.semantics.bits import get_bit_width, reinterpret_bits
from fuzzer.semantics.faults import Unsupported
from fuzzer.semantics.values import Datum, Shaped, count_elements


class Cells(Protocol):
    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> Datum: ...
    def __setitem__(self, index: int, value: Datum, /) -> None: ...


@dataclass(frozen=True, slots=True, eq=False)
class ByteView:
    """A view of an `i8` buffer as elements of `size` bytes, from byte `start`."""

    cells: Cells
    start: int
    element: Type
    size: int

    @staticmethod
    def create(cells: Cells, start: int, element: Type) -> ByteView:
        if get_bit_width(element) not in (8, 16, 32, 64):
            raise Unsupported("view whose element has no fixed size in bytes")
        return ByteView(cells, start, element, get_bit_width(element) // 8)

    def __len__(self) -> int:
        return max(len(self.cells) - self.start, 0) // self.size

    def get_base_positions(self, index: int) -> Iterable[int]:
        return range(self.start + index * self.size, self.start + (index + 1) * self.size)

    def __getitem__(self, index: int) -> Datum:
        return reinterpret_bits(
            [self.cells[position] for position in self.get_base_positions(index)], I8, self.element
        )[0]

    def __setitem__(self, index: int, value: Datum) -> None:
        for position, byte in zip(
            self.get_base_positions(index), reinterpret_bits([value], self.element, I8), strict=True
        ):
            self.cells[position] = byte


@dataclass(frozen=True, slots=True, eq=False)
class VectorView:
    """A view of `cells`, from index `start`, as vectors of `shape`. A cell is a scalar or a vector of `lanes`."""

    cells: Cells
    start: int
    lanes: int | None
    shape: tuple[int, ...]

    def __len__(self) -> int:
        return (len(self.cells) - self.start) * (self.lanes or 1) // count_elements(self.shape)

    def _locate_lanes(self, index: int) -> list[tuple[int, int]]:
        size = count_elements(self.shape)
        return [divmod(lane_index, self.lanes or 1) for lane_index in range(index * size, (index + 1) * size)]

    def get_base_positions(self, index: int) -> Iterable[int]:
        return {self.start + cell for cell, _ in self._locate_lanes(index)}

    def __getitem__(self, index: int) -> Shaped:
        cells = [(self.cells[self.start + cell], lane) for cell, lane in self._locate_lanes(index)]
        return Shaped(self.shape, [cell.elements[lane] if self.lanes else cell for cell, lane in cells])

    def __setitem__(self, index: int, value: Shaped) -> None:
        for (cell, lane), element in zip(self._locate_lanes(index), value.elements, strict=True):
            if self.lanes:
                old = self.cells[self.start + cell]
                element = Shaped(old.shape, [*old.elements[:lane], element, *old.elements[lane + 1 :]])
            self.cells[self.start + cell] = element


def resolve_positions(cells: Cells, positions: Iterable[int]) -> Iterable[int]:
    """Map `positions` in a reinterpreted view to positions in its buffer, for alias checks."""
    while isinstance(cells, ByteView | VectorView):
        positions = [*chain.from_iterable(map(cells.get_base_positions, positions))]
        cells = cells.cells
    return positions
