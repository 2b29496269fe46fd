"""Structured ops with a body: generic, map and reduce; and transpose and broadcast. On tensors or on memrefs."""

import math
from collections.abc import Sequence

from fuzzer.dialects.declare.shape import get_types, require_shaped
from fuzzer.dialects.linalg import build_region
from fuzzer.generators.builder import Builder
from fuzzer.generators.registry import rule
from fuzzer.generators.results import emit_cast, finish, pick_yields
from fuzzer.generators.rules.tensor import emit_empty
from fuzzer.ir.affine import AffineMap, Binary, Dim, Expr, iter_variables
from fuzzer.ir.attributes import ArrayAttr, Attribute, IntArray, IntAttr, OpaqueAttr
from fuzzer.ir.core import Block, Operation, Value
from fuzzer.ir.types import INDEX, FloatType, Shape, ShapedType, Type, get_element_type, get_shaped_type

_PARALLEL, _REDUCTION = (OpaqueAttr(f"#linalg.iterator_type<{kind}>") for kind in ("parallel", "reduction"))


def draw_kind(b: Builder) -> str:
    """Draw "memref" or "tensor". Most ops of a program get the same kind, so that they use each other's results."""
    return "memref" if b.config.uses_memrefs != (b.draw(16) == 15) else "tensor"


def _compute_extent(expr: Expr, extents: Sequence[int | None]) -> int | None:
    """Return the operand extent that the subscript `expr` requires, given the loops' `extents`."""
    if isinstance(expr, int):
        return expr + 1
    if not isinstance(expr, Binary):
        return extents[expr.position]
    left, right = _compute_extent(expr.left, extents), _compute_extent(expr.right, extents)
    if not left or not right:
        return None
    return left + right - 1 if expr.op == "+" else (left - 1) * (right - 1) + 1


def draw_operand_type(b: Builder, kind: str, map: AffineMap, extents: Shape, element: Type) -> ShapedType:
    dynamic_rate = b.config.dynamic_rate / 2
    shape = tuple(None if b.draw_bool(dynamic_rate) else _compute_extent(expr, extents) for expr in map.results)
    return get_shaped_type(kind, shape, element)


def pick_destination(b: Builder, type: ShapedType, inputs: Sequence[Value], *, read: bool) -> Value:
    if type.kind == "tensor" and (not read or b.odd()) and b.draw(3) < 2:
        return emit_empty(b, type)
    if type.kind == "tensor" and b.draw(4) == 3:
        return emit_named(b, "linalg.fill", [b.constant(b.draw(2), type.element)], emit_empty(b, type)).result
    return b.get_unaliased(type, inputs)


def get_result_types(outputs: Sequence[Value]) -> list[Type]:
    return [value.type for value in outputs if require_shaped(value).kind == "tensor"]


def emit_named(b: Builder, name: str, inputs: Sequence[Value], output: Value, **props: Attribute) -> Operation:
    op = b.grouped(name, (inputs, (output,)), get_result_types([output]), **props)
    build_region(op)
    return op


def emit_generic(
    b: Builder, inputs: Sequence[Value], outputs: Sequence[Value], maps: Sequence[AffineMap], body: Block
) -> None:
    """Loops that the last output's map omits are reductions."""
    kept = [variable.position for expr in maps[-1].results for variable in iter_variables(expr)]
    iterators = ArrayAttr(tuple(_PARALLEL if loop in kept else _REDUCTION for loop in range(maps[-1].dims)))
    props = {"indexing_maps": ArrayAttr(tuple(maps)), "iterator_types": iterators}
    b.grouped("linalg.generic", (inputs, outputs), get_result_types(outputs), [body], **props)


def emit_accumulation(b: Builder, accumulator: Value, value: Value) -> Value:
    """Accumulate with an op whose result does not depend on the order of the elements."""
    integers = ("addi", "addi", "muli", "maxsi", "minsi", "maxui", "minui", "andi", "ori", "xori")
    name = b.pick(("addf", "addf", "maximumf", "minimumf", "mulf") if isinstance(value.type, FloatType) else integers)
    return b.emit(f"arith.{name}", b.pick(((accumulator, value), (value, accumulator))), accumulator.type)


def _draw_input_map(b: Builder, extents: Shape) -> AffineMap:
    results: list[Expr] = [*map(Dim, range(len(extents)))]
    variant = b.draw(8)
    if variant >= 6:
        results = b.choices.shuffle(results)
    elif variant >= 3 and results:
        index = b.draw(len(results))
        replacements: list[list[Expr]] = [[], [0], [Binary("+", results[index], results[0])], [results[index]] * 2]
        results[index : index + 1] = replacements[b.pick((0, 0, 1, 1, 2, 3))]
    return AffineMap(len(extents), 0, tuple(results))


def _build_generic(b: Builder, *, reduces: bool) -> None:
    kind = draw_kind(b)
    first = b.shaped(kind, least=reduces)
    extents, loops = require_shaped(first).shape, [*map(Dim, range(require_shaped(first).rank))]
    inputs, maps = [first], [AffineMap(len(loops), 0, tuple(loops))]
    for _ in range(b.pick((1, 0, 1, 2)) if all(extent != 0 and (extent or 0) < 1024 for extent in extents) else 0):
        scalar = b.draw(8) == 7
        maps.append(AffineMap(len(loops), 0, ()) if scalar else _draw_input_map(b, extents))
        value = b.scalar() if scalar else b.value(draw_operand_type(b, kind, maps[-1], extents, b.draw_element()))
        inputs.append(value)
    kept = b.choices.shuffle(loops) if b.draw(4) == 3 else loops[:]
    for _ in range(b.draw_int(1, len(kept)) if reduces else 0):
        del kept[b.draw(len(kept))]
    if not reduces and b.draw(8) == 7:
        inputs, maps = [], []
    output_map, reads = AffineMap(len(loops), 0, tuple(kept)), reduces or b.draw(4) == 3
    outputs: list[Value] = []
    for _ in range(b.pick((1, 1, 1, 2))):
        type = draw_operand_type(
            b, kind, output_map, extents, b.pick((require_shaped(first).element, b.draw_element()))
        )
        outputs.append(pick_destination(b, type, inputs + outputs, read=reads))
    elements = [get_element_type(value.type) for value in inputs + outputs]
    with b.region(elements, trip_count=math.prod(extent or 1 for extent in extents), scalar=not b.odd()) as body:
        accumulators = body.args[len(inputs) :]
        if b.safe and (reduces or not reads):
            del b.locals[len(b.locals) - len(accumulators) :]
        b.used.difference_update(body.args[: len(inputs) - (b.draw(8) == 7)])
        if loops and b.draw(3) == 2:
            emit_cast(b, b.emit("linalg.index", (), INDEX, dim=IntAttr(b.draw(len(loops)))), b.draw_element())
        if b.draw(8) < 7:
            b.fill()
        values = pick_yields(b, get_types(accumulators))
        if reduces and not b.odd():
            values = [emit_accumulation(b, *pair) for pair in zip(accumulators, values, strict=True)]
        b.op("linalg.yield", values)
    emit_generic(b, inputs, outputs, [*maps, *[output_map] * len(outputs)], body)


@rule(7, safe=True)
def generate_elementwise_generic(b: Builder) -> None:
    _build_generic(b, reduces=False)


@rule(3, safe=True)
def generate_reducing_generic(b: Builder) -> None:
    _build_generic(b, reduces=True)


def _build_map(b: Builder, *, has_output_arg: bool) -> None:
    first = b.shaped(draw_kind(b))
    type = require_shaped(first)
    inputs = [first, b.value(type)][: b.pick((1, 2, 2, 0))]
    output = pick_destination(b, type.with_element(b.pick((type.element, b.draw_element()))), inputs, read=False)
    elements = [require_shaped(value).element for value in (*inputs, *[output] * has_output_arg)]
    with b.region(elements, trip_count=type.size or 1, scalar=True) as body:
        del b.locals[b.locals_start + len(inputs) :]
        b.used.difference_update(body.args)
        b.fill(2)
        finish(b, "linalg.yield", [require_shaped(output).element])
    b.op("linalg.map", (*inputs, output), get_result_types([output]), [body])


@rule(1.2, safe=True, releases="new")
def generate_map(b: Builder) -> None:
    _build_map(b, has_output_arg=True)


@rule(1.2, releases="old")
def generate_map_of_inputs(b: Builder) -> None:
    _build_map(b, has_output_arg=False)


def _drop_axes(b: Builder, type: ShapedType) -> tuple[ShapedType, IntArray]:
    dropped = tuple(axis for axis in range(type.rank) if b.draw(2))
    shape = tuple(n for axis, n in enumerate(type.shape) if axis not in dropped)
    return get_shaped_type(type.kind, shape, type.element), IntArray(dropped)


@rule(1.5, safe=True)
def generate_reduce(b: Builder) -> None:
    source = b.shaped(draw_kind(b))
    type, dimensions = _drop_axes(b, require_shaped(source))
    output = pick_destination(b, type, [source], read=True)
    with b.region((type.element,) * 2, scalar=True) as body:
        b.op("linalg.yield", [emit_accumulation(b, body.args[1], body.args[0])])
    b.op("linalg.reduce", (source, output), get_result_types([output]), [body], dimensions=dimensions)


@rule(1.5, safe=True)
def generate_transpose(b: Builder) -> None:
    value = b.shaped(draw_kind(b), least=1)
    for _ in range(b.draw_int(1, 2)):
        type = require_shaped(value)
        order = tuple(b.choices.shuffle(range(type.rank)))
        result = get_shaped_type(type.kind, tuple(type.shape[axis] for axis in order), type.element)
        output = pick_destination(b, result, [value], read=False)
        op = b.op("linalg.transpose", (value, output), get_result_types([output]), permutation=IntArray(order))
        build_region(op)
        value = op.result if op.results else output


@rule(1.2, safe=True)
def generate_broadcast(b: Builder) -> None:
    result_type = b.draw_shaped_type(draw_kind(b))
    type, dimensions = _drop_axes(b, result_type)
    source = b.value(type)
    output = pick_destination(b, result_type, [source], read=False)
    build_region(b.op("linalg.broadcast", (source, output), get_result_types([output]), dimensions=dimensions))


@rule(0.4)
def generate_softmax(b: Builder) -> None:
    source = b.shaped(draw_kind(b), least=1, family="float")
    output = pick_destination(b, require_shaped(source), [source], read=False)
    dimension = IntAttr(b.draw(require_shaped(source).rank))
    b.op("linalg.softmax", (source, output), get_result_types([output]), dimension=dimension)
