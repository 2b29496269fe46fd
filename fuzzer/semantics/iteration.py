"""The iteration space of an op that has one indexing map for each operand."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from fuzzer.ir.affine import AffineMap, Dim
from fuzzer.semantics.faults import UndefinedBehaviour, Unsupported
from fuzzer.semantics.indexing import Ints, linearize_indices, list_positions
from fuzzer.semantics.maps import compile_map
from fuzzer.semantics.values import count_elements


@dataclass(frozen=True, slots=True)
class IterationSpace:
    extents: tuple[int, ...]
    order: Sequence[int]  # The loops, outermost first.

    @staticmethod
    def infer(maps: Sequence[AffineMap], shapes: Sequence[Ints], order: Sequence[int]) -> IterationSpace:
        extents: dict[int, int] = {}
        for map, shape in zip(maps, shapes, strict=True):
            for expr, extent in zip(map.results, shape, strict=True):
                if isinstance(expr, Dim) and extents.setdefault(expr.position, extent) != extent:
                    raise UndefinedBehaviour("shapes do not match")
        if len(extents) != len(order) or any(map.symbols for map in maps):
            raise Unsupported("loop whose extent cannot be inferred")
        return IterationSpace(tuple(extents[axis] for axis in range(len(order))), order)

    def count_points(self, axes: Sequence[int]) -> int:
        return count_elements([self.extents[axis] for axis in axes])

    def list_points(self) -> list[tuple[int, ...]]:
        depths = [self.order.index(axis) for axis in range(len(self.order))]
        nest = product(*(range(self.extents[axis]) for axis in self.order))
        return [tuple([point[depth] for depth in depths]) for point in nest]

    def list_positions(self, map: AffineMap, shape: Ints, strides: Ints, offset: int = 0) -> list[int]:
        """Return the position of the operand element that each iteration accesses."""
        steps = [0] * len(self.extents)
        for expr, stride in zip(map.results, strides, strict=True):
            if not isinstance(expr, Dim):
                break
            steps[expr.position] += stride
        else:
            return list_positions(
                offset, [self.extents[axis] for axis in self.order], [steps[axis] for axis in self.order]
            )
        apply, result = compile_map(map), []
        for point in self.list_points():
            indices = apply(point)
            linearize_indices(shape, indices)  # Checks the bounds.
            result.append(offset + sum([index * stride for index, stride in zip(indices, strides, strict=True)]))
        return result
