"""The linalg dialect. The region and the indexing maps define a structured op, named or generic."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import repeat

from fuzzer.dialects.linalg_named import NAMED_OPS
from fuzzer.dialects.linalg_structure import MEMOIZED_MAPS, get_indexing_maps, get_reduction_flags
from fuzzer.ir.affine import AffineMap, Dim
from fuzzer.ir.core import Operation, collect_users
from fuzzer.ir.types import ShapedType
from fuzzer.semantics.faults import Unsupported
from fuzzer.semantics.indexing import get_strides
from fuzzer.semantics.integers import Kernel
from fuzzer.semantics.iteration import IterationSpace
from fuzzer.semantics.machine import Machine
from fuzzer.semantics.meanings import planned, register_yields, speculatable
from fuzzer.semantics.memory import View
from fuzzer.semantics.props import get_int
from fuzzer.semantics.reductions import is_commutative_reduction
from fuzzer.semantics.speculation import has_effects
from fuzzer.semantics.values import UNKNOWN, Datum, Shaped, make_splat

register_yields("linalg.yield")
speculatable("linalg.*")

_WITH_IMPLIED_MAPS = ("map", "transpose", "broadcast", "reduce")


def _is_container(type: object) -> bool:
    return isinstance(type, ShapedType) and type.kind != "vector"


@dataclass(frozen=True, slots=True)
class _StructuredOpKernel:
    """Runs the parallel loops outside the reduction loops. Without a data race, all orders are equivalent."""

    machine: Machine
    op: Operation
    maps: Sequence[AffineMap]
    parallel_axes: list[int]
    reduction_axes: list[int]
    input_count: int
    has_effects: bool
    has_index: bool

    def __call__(self, *operands: Datum) -> list[Datum]:
        op, inputs = self.op, self.input_count
        containers = [
            value if _is_container(operand.type) else Shaped((), [value])
            for operand, value in zip(op.operands, operands, strict=True)
        ]
        space = IterationSpace.infer(
            self.maps, [operand.shape for operand in containers], self.parallel_axes + self.reduction_axes
        )
        self.machine.consume_fuel(space.count_points(space.order))
        positions = [_list_positions(space, map, operand) for map, operand in zip(self.maps, containers, strict=True)]
        for map, output_positions in zip(self.maps[inputs:], positions[inputs:], strict=True):
            self._check_disjoint_outputs(space, map, output_positions)
        outputs = [
            operand if type(operand) is View else Shaped(operand.shape, [*operand.elements])
            for operand in containers[inputs:]
        ]
        containers[inputs:] = outputs
        written = [operand.buffer for operand in outputs if type(operand) is View]
        shared = sum(operand.buffer in written for operand in containers if type(operand) is View) > len(set(written))
        (self._run_checked if shared or self.has_effects else self._run_batched)(space, containers, positions)
        if sum(space.extents[axis] > 1 for axis in self.reduction_axes) > 1:
            self._mark_order_dependent(outputs, positions[inputs:])
        return [operand for operand in outputs if type(operand) is Shaped]

    def _check_disjoint_outputs(self, space: IterationSpace, map: AffineMap, positions: list[int]) -> None:
        if all(Dim(axis) in map.results for axis in self.parallel_axes):
            return
        inner, owners = space.count_points(self.reduction_axes), dict[int, int]()
        if any(owners.setdefault(position, step // inner) != step // inner for step, position in enumerate(positions)):
            raise Unsupported("parallel iterations that share an output element")

    def _iterate_points(self, space: IterationSpace) -> Iterable[tuple[int, ...]]:
        return space.list_points() if self.has_index else repeat((), space.count_points(space.order))

    def _read(self, container: Datum, positions: Sequence[int]) -> list[Datum]:
        if type(container) is View:
            return self.machine.memory.read(container, positions)
        elements = container.elements
        return [elements[position] for position in positions]

    def _write(self, container: Datum, positions: Sequence[int], values: Iterable[Datum]) -> None:
        if type(container) is View:
            self.machine.memory.write(container, positions, values)
        else:
            for position, value in zip(positions, values, strict=True):
                container.elements[position] = value

    def _run_batched(self, space: IterationSpace, containers: list[Datum], positions: list[list[int]]) -> None:
        """Read and write each operand once. This requires that no write is observable before the op ends."""
        body, run, frame, inputs = self.op.body, self.machine.run_block, self.machine.frame, self.input_count
        columns = [self._read(container, indices) for container, indices in zip(containers, positions, strict=True)]
        cells = [
            dict(zip(indices, column, strict=True))
            for indices, column in zip(positions[inputs:], columns[inputs:], strict=True)
        ]
        current = [
            map(container.__getitem__, indices) for container, indices in zip(cells, positions[inputs:], strict=True)
        ]
        args = zip(*[*columns[:inputs], *current][: len(body.args)], strict=True) if body.args else repeat(())
        for point, block_args, targets in zip(
            self._iterate_points(space), args, zip(*positions[inputs:], strict=True), strict=False
        ):
            frame[self.op] = point
            for container, position, value in zip(cells, targets, run(body, block_args), strict=True):
                container[position] = value
        for output, container in zip(containers[inputs:], cells, strict=True):
            self._write(output, [*container], container.values())

    def _run_checked(self, space: IterationSpace, containers: list[Datum], positions: list[list[int]]) -> None:
        machine, body, inner = self.machine, self.op.body, space.count_points(self.reduction_axes)
        used, points = collect_users(self.op), space.list_points()
        for group in machine.memory.iterate_parallel(range(space.count_points(self.parallel_axes))):
            for step in range(group * inner, (group + 1) * inner):
                machine.frame[self.op] = points[step]
                sources = zip(body.args, containers, positions, strict=False)
                args = [
                    self._read(container, [indices[step]])[0] if arg in used else None
                    for arg, container, indices in sources
                ]
                values = machine.run_block(body, args)
                for container, indices, value in zip(
                    containers[self.input_count :], positions[self.input_count :], values, strict=True
                ):
                    self._write(container, [indices[step]], [value])

    def _mark_order_dependent(self, outputs: list[Datum], positions: list[list[int]]) -> None:
        """Set order-dependent results to UNKNOWN, since passes may tile or interchange several reduction loops."""
        body = self.op.body
        for output, indices, arg, result in zip(
            outputs, positions, body.args[self.input_count :], body.ops[-1].operands, strict=True
        ):
            if self.has_effects:
                raise Unsupported("reduction loops with side effects")
            if len(set(indices)) < len(indices) and not is_commutative_reduction(body, arg, result):
                self._write(output, indices, [make_splat(arg.type, UNKNOWN)] * len(indices))


def _list_positions(space: IterationSpace, map: AffineMap, container: Datum) -> list[int]:
    if type(container) is not View:
        return space.list_positions(map, container.shape, get_strides(container.shape))
    return container.check_positions(space.list_positions(map, container.shape, container.strides, container.offset))


@planned("linalg.*", variadic=True)
def _plan_structured(machine: Machine, op: Operation) -> Kernel:
    name = op.name.removeprefix("linalg.")
    has_maps = (
        name in NAMED_OPS or name in _WITH_IMPLIED_MAPS or "indexing_maps" in op.props or MEMOIZED_MAPS in op.attrs
    )
    if not (has_maps and op.regions and op.regions[0].blocks and op.body.ops[-1].operands):
        raise Unsupported(f"op {op.name}")
    maps, is_reduction = get_indexing_maps(op), get_reduction_flags(op)
    input_count, loops = len(maps) - len(op.body.ops[-1].operands), range(len(is_reduction))
    reduced = [axis for axis in loops if is_reduction[axis]]
    if reduced:
        machine.reduction_blocks.add(op.body)
    has_index = any(nested.name == "linalg.index" for nested in op.walk())
    parallel = [axis for axis in loops if axis not in reduced]
    return _StructuredOpKernel(machine, op, maps, parallel, reduced, input_count, has_effects(op.body.ops), has_index)


@planned("linalg.index")
def _plan_index(machine: Machine, op: Operation) -> Kernel:
    owner = next(ancestor for ancestor in op.iter_ancestors() if ancestor.name.startswith("linalg."))
    axis = get_int(op.props["dim"])
    return lambda: machine.frame[owner][axis]
