"""The integer core of the tosa dialect. Where the specification's REQUIRE fails, the result is unpredictable."""

from collections.abc import Callable, Sequence
from functools import partial
from math import prod

from fuzzer.ir.core import Operation
from fuzzer.ir.types import IntegerType, Type, get_element_type
from fuzzer.semantics import indexing, integers
from fuzzer.semantics.constants import evaluate_attribute
from fuzzer.semantics.faults import UndefinedBehaviour, Unsupported
from fuzzer.semantics.indexing import check_shape, gather_elements, get_strides, linearize_indices
from fuzzer.semantics.integers import Kernel, strict
from fuzzer.semantics.machine import Machine
from fuzzer.semantics.math import count_leading_zeros
from fuzzer.semantics.meanings import (
    ElementwiseOpInfo,
    elementwise,
    register_constant,
    register_yields,
    runs,
    speculatable,
)
from fuzzer.semantics.props import get_int, get_ints, get_keyword
from fuzzer.semantics.tensor import pad_tensor, reshape_tensor
from fuzzer.semantics.values import (
    UNKNOWN,
    Datum,
    Shaped,
    count_elements,
    make_scalar,
    require_definite,
    width_of,
    wrap_integer,
)

register_yields("tosa.yield")
speculatable(*(f"tosa.{name}" for name in ("intdiv", "int_div", "mul", "arithmetic_right_shift", "select", "matmul")))
speculatable(*(f"tosa.{name}" for name in ("negate", "clamp", "cast", "table", "gather", "slice", "reshape", "concat")))


def _get_int_width(op: Operation, type: Type) -> int:
    """Return the element width of `type`. Raises Unsupported for floats and unsigned integers."""
    element = get_element_type(type)
    if not isinstance(element, IntegerType) or element.signedness == "u":
        raise Unsupported(f"op {op.name} on {element}")
    return width_of(element)


def _check_range(value: int, width: int) -> Datum:
    return value if wrap_integer(value, width) == value else UNKNOWN


def _get_parameter(op: Operation, name: str, operands: Sequence[Shaped], index: int = 0) -> list[int]:
    """Return integers that are an operand since MLIR 21, and the attribute `name` in earlier releases."""
    if operands:
        return [require_definite(element, "size") for element in operands[index].elements]
    return [*get_ints(op.props[name])]


def _map_elements(machine: Machine, op: Operation, kernel: Kernel, *operands: Shaped) -> Shaped:
    shapes = zip(*(operand.shape for operand in operands), strict=True)
    shape = tuple(next((extent for extent in extents if extent != 1), 1) for extents in shapes)
    machine.consume_fuel(count_elements(shape))
    check_shape(shape, op.result.type)
    return Shaped(
        shape,
        [*map(kernel, *(indexing.broadcast_elements(operand, shape).elements for operand in operands), strict=False)],
    )


def _make_shift(operation: Callable[[int, int, int], int]) -> Callable[[int, int, int], Datum]:
    return lambda width, a, b: wrap_integer(operation(width, a, b), width) if 0 <= b < width else UNKNOWN


# The first argument of each function is the operand width.
_ELEMENTWISE: dict[str, Callable[..., Datum]] = {
    "add": lambda width, a, b: _check_range(a + b, width),
    "sub": lambda width, a, b: _check_range(a - b, width),
    "abs": lambda width, a: _check_range(abs(a), width),
    "clz": lambda width, a: wrap_integer(count_leading_zeros(a, width), width),
    "maximum": lambda width, a, b: max(a, b),
    "minimum": lambda width, a, b: min(a, b),
    "equal": lambda width, a, b: -(a == b),
    "greater": lambda width, a, b: -(a > b),
    "greater_equal": lambda width, a, b: -(a >= b),
    "logical_left_shift": _make_shift(lambda width, a, b: a << b),
    "logical_right_shift": _make_shift(lambda width, a, b: a % (1 << width) >> b),
    **dict.fromkeys(("bitwise_and", "logical_and"), lambda width, a, b: a & b),
    **dict.fromkeys(("bitwise_or", "logical_or"), lambda width, a, b: a | b),
    **dict.fromkeys(("bitwise_xor", "logical_xor"), lambda width, a, b: a ^ b),
    **dict.fromkeys(("bitwise_not", "logical_not"), lambda width, a: ~a),
}
speculatable(*(f"tosa.{name}" for name in _ELEMENTWISE))


def _make_kernel(op: Operation, name: str) -> Kernel:
    return strict(partial(_ELEMENTWISE[name], _get_int_width(op, op.operands[0].type)))


@runs(*(f"tosa.{name}" for name in _ELEMENTWISE))
def _run_elementwise(machine: Machine, op: Operation, *operands: Shaped) -> Shaped:
    return _map_elements(machine, op, _make_kernel(op, op.name.removeprefix("tosa.")), *operands)


@runs("tosa.intdiv", "tosa.int_div")
def _run_intdiv(machine: Machine, op: Operation, a: Shaped, b: Shaped) -> Shaped:
    return _map_elements(machine, op, integers.make_binary_kernel("divs", _get_int_width(op, op.result.type)), a, b)


@runs("tosa.arithmetic_right_shift")
def _run_arithmetic_right_shift(machine: Machine, op: Operation, a: Shaped, b: Shaped) -> Shaped:
    rounds = get_int(op.props["round"])
    shift = _make_shift(lambda width, a, b: (a >> b) + (a >> b - 1 & 1 if rounds and b else 0))
    return _map_elements(machine, op, strict(partial(shift, _get_int_width(op, op.result.type))), a, b)


@runs("tosa.mul")
def _run_mul(machine: Machine, op: Operation, a: Shaped, b: Shaped, *shift_operands: Shaped) -> Shaped:
    width = _get_int_width(op, op.result.type)
    shift = _get_parameter(op, "shift", shift_operands)[0] if shift_operands else get_int(op.props["shift"])
    if not 0 <= shift < 64 or (shift and _get_int_width(op, op.operands[0].type) != 32):
        raise Unsupported("tosa.mul with an invalid shift")

    def multiply(x: int, y: int) -> Datum:
        return _check_range(x * y + (1 << shift - 1) >> shift, width) if shift else wrap_integer(x * y, width)

    return _map_elements(machine, op, strict(multiply), a, b)


def _get_zero_points(op: Operation, operands: Sequence[Shaped]) -> list[int]:
    if "quantization_info" in op.props:
        raise Unsupported(f"op {op.name} with quantization_info")
    return [require_definite(operand.elements[0], "zero point") for operand in operands] or [0, 0]


@runs("tosa.negate")
def _run_negate(machine: Machine, op: Operation, source: Shaped, *zero_points: Shaped) -> Shaped:
    (input_zero, output_zero), width = _get_zero_points(op, zero_points), _get_int_width(op, op.result.type)
    sign_bit = 1 << width - 1

    def negate(a: int) -> Datum:
        value = input_zero - a + output_zero
        # The specification saturates narrow types, and releases before 21 wrap around.
        return max(-sign_bit, min(value, sign_bit - 1)) if zero_points and width < 32 else _check_range(value, width)

    return _map_elements(machine, op, strict(negate), source)


@runs("tosa.clamp")
def _run_clamp(machine: Machine, op: Operation, source: Shaped) -> Shaped:
    width = _get_int_width(op, op.result.type)
    low, high = (
        wrap_integer(get_int(op.props[f"{side}_val"]), width)
        if f"{side}_val" in op.props
        else get_int(op.props[f"{side}_int"])
        for side in ("min", "max")
    )
    if low > high:
        raise Unsupported("tosa.clamp with min above max")
    return _map_elements(machine, op, strict(lambda a: _check_range(max(low, min(a, high)), width)), source)


@runs("tosa.select")
def _run_select(machine: Machine, op: Operation, *operands: Shaped) -> Shaped:
    return _map_elements(machine, op, integers.select_value, *operands)


@runs("tosa.cast")
def _run_cast(machine: Machine, op: Operation, source: Shaped) -> Shaped:
    source_width = _get_int_width(op, op.operands[0].type)
    result_width = _get_int_width(op, op.result.type)
    kernel = (
        strict(lambda a: -(a != 0))
        if result_width == 1
        else integers.make_resize_kernel(source_width, result_width, signed=source_width > 1)
    )
    return _map_elements(machine, op, kernel, source)


@runs("tosa.table")
def _run_table(machine: Machine, op: Operation, source: Shaped, table: Shaped) -> Shaped:
    if _get_int_width(op, op.operands[0].type) != 8 or table.shape != (256,):
        raise Unsupported("tosa.table that interpolates")
    return _map_elements(machine, op, strict(lambda a: table.elements[a + 128]), source)


@elementwise("tosa.apply_scale")
def _plan_apply_scale(site: ElementwiseOpInfo) -> Kernel:
    mode = get_keyword(site.props.get("rounding_mode") or site.props["double_round"])
    if mode not in ("SINGLE_ROUND", "DOUBLE_ROUND", "false", "true"):
        raise Unsupported("tosa.apply_scale with inexact rounding")

    def apply_scale(value: int, multiplier: int, shift: int) -> Datum:
        if multiplier < 0 or not 2 <= shift <= 62 or wrap_integer(value, shift) != value:
            return UNKNOWN
        bias = (1 << 30 if value >= 0 else -1 << 30) if mode in ("DOUBLE_ROUND", "true") and shift > 31 else 0
        return _check_range(value * multiplier + (1 << shift - 1) + bias >> shift, width_of(site.result))

    return strict(apply_scale)


@register_constant("tosa.const", "tosa.const_shape")
def _evaluate_const(machine: Machine, op: Operation) -> Datum:
    return evaluate_attribute(machine, op.props.get("values") or op.props["value"])


@runs("tosa.identity")
def _run_identity(machine: Machine, op: Operation, source: Shaped) -> Shaped:
    return source


@runs("tosa.reshape")
def _run_reshape(machine: Machine, op: Operation, source: Shaped, *parameters: Shaped) -> Shaped:
    shape = _get_parameter(op, "new_shape", parameters)
    known = count_elements([extent for extent in shape if extent != -1])
    return reshape_tensor(op, source, [len(source.elements) // known if extent == -1 else extent for extent in shape])


@runs("tosa.transpose")
def _run_transpose(machine: Machine, op: Operation, source: Shaped, *parameters: Shaped) -> Shaped:
    permutation = _get_parameter(op, "perms", parameters)
    if sorted(permutation) != [*range(len(source.shape))]:
        raise Unsupported("tosa.transpose with an invalid permutation")
    return indexing.transpose_elements(source, permutation)


@runs("tosa.reverse")
def _run_reverse(machine: Machine, op: Operation, source: Shaped) -> Shaped:
    axis, strides = get_int(op.props["axis"]), [*get_strides(source.shape)]
    strides[axis] *= -1
    return gather_elements(source, source.shape, strides, (1 - source.shape[axis]) * strides[axis])


@runs("tosa.slice")
def _run_slice(machine: Machine, op: Operation, source: Shaped, *parameters: Shaped) -> Shaped:
    starts, sizes = _get_parameter(op, "start", parameters), _get_parameter(op, "size", parameters, 1)
    sizes = [
        extent - start if size == -1 else size for extent, start, size in zip(source.shape, starts, sizes, strict=True)
    ]
    indices = indexing.list_slice_positions(source.shape, starts, sizes)
    return Shaped(tuple(sizes), [source.elements[index] for index in indices])


@runs("tosa.tile")
def _run_tile(machine: Machine, op: Operation, source: Shaped, *parameters: Shaped) -> Shaped:
    pairs = [*zip(_get_parameter(op, "multiples", parameters), source.shape, strict=True)]
    if any(multiple < 0 for multiple, _ in pairs):
        raise Unsupported("tosa.tile by an unknown multiple")
    strides = [step for stride in get_strides(source.shape) for step in (0, stride)]
    repeated = gather_elements(source, [extent for pair in pairs for extent in pair], strides)
    return reshape_tensor(op, repeated, [multiple * extent for multiple, extent in pairs])


@runs("tosa.concat")
def _run_concat(machine: Machine, op: Operation, *parts: Shaped) -> Shaped:
    return indexing.concatenate_elements(parts, get_int(op.props["axis"]))


@runs("tosa.pad")
def _run_pad(machine: Machine, op: Operation, source: Shaped, amounts: Shaped, *parameters: Shaped) -> Shaped:
    sides = _get_parameter(op, "padding", [amounts])
    padding = (
        parameters[0].elements[0]
        if parameters
        else make_scalar(_get_zero_points(op, ())[0], get_element_type(op.result.type))
    )
    return pad_tensor(source, sides[0::2], sides[1::2], padding)


def _split_along_axis(machine: Machine, op: Operation, source: Shaped) -> tuple[list[list[Datum]], int]:
    """Return the rows of `source` along the op's axis, and that axis."""
    axis = get_int(op.props["axis"])
    machine.consume_fuel(len(source.elements))
    if not source.elements:
        raise Unsupported(f"op {op.name} on an empty tensor")
    order, size = [other_axis for other_axis in range(len(source.shape)) if other_axis != axis], source.shape[axis]
    elements = indexing.transpose_elements(source, [*order, axis]).elements
    return [elements[start : start + size] for start in range(0, len(elements), size)], axis


def _sum_terms(width: int, *terms: int) -> Datum:
    """Return the sum, or UNKNOWN if it overflows in any order."""
    extremes = sum(term for term in terms if term > 0), sum(term for term in terms if term < 0)
    return sum(terms) if all(wrap_integer(extreme, width) == extreme for extreme in extremes) else UNKNOWN


_REDUCTIONS: dict[str, Callable[..., Datum]] = {
    "tosa.reduce_sum": _sum_terms,
    "tosa.reduce_max": lambda width, *terms: max(terms),
    "tosa.reduce_min": lambda width, *terms: min(terms),
    "tosa.reduce_all": lambda width, *terms: -all(terms),
    "tosa.reduce_any": lambda width, *terms: -any(terms),
    **dict.fromkeys(
        ("tosa.reduce_product", "tosa.reduce_prod"), lambda width, *terms: _check_range(prod(terms), width)
    ),
}


@runs(*_REDUCTIONS)
def _run_reduce(machine: Machine, op: Operation, source: Shaped) -> Shaped:
    reduce = strict(partial(_REDUCTIONS[op.name], _get_int_width(op, op.result.type)))
    lines, axis = _split_along_axis(machine, op, source)
    return Shaped((*source.shape[:axis], 1, *source.shape[axis + 1 :]), [reduce(*line) for line in lines])


@runs("tosa.argmax")
def _run_argmax(machine: Machine, op: Operation, source: Shaped) -> Shaped:
    _get_int_width(op, op.operands[0].type)
    find_maximum = strict(lambda *line: _check_range(line.index(max(line)), _get_int_width(op, op.result.type)))
    lines, axis = _split_along_axis(machine, op, source)
    return Shaped(source.shape[:axis] + source.shape[axis + 1 :], [find_maximum(*line) for line in lines])


@runs("tosa.matmul")
def _run_matmul(machine: Machine, op: Operation, a: Shaped, b: Shaped, *zero_points: Shaped) -> Shaped:
    (batch, rows, depth), columns, (a_zero, b_zero) = a.shape, b.shape[2], _get_zero_points(op, zero_points)
    if b.shape[:2] != (batch, depth):
        raise UndefinedBehaviour("shapes do not match")
    _get_int_width(op, op.operands[0].type)
    multiply = strict(lambda x, y: (x - a_zero) * (y - b_zero))
    total = strict(partial(_sum_terms, _get_int_width(op, op.result.type)))
    space = (batch, rows, columns, depth)
    machine.consume_fuel(count_elements(space))
    left = gather_elements(a, space, (rows * depth, depth, 0, 1))
    right = gather_elements(b, space, (depth * columns, 0, 1, columns))
    products = [*map(multiply, left.elements, right.elements, strict=False)]
    return Shaped(
        space[:3], [total(*products[index * depth : (index + 1) * depth]) for index in range(count_elements(space[:3]))]
    )


@runs("tosa.gather")
def _run_gather(machine: Machine, op: Operation, values: Shaped, indices: Shaped) -> Shaped:
    shape = (*indices.shape, values.shape[2])
    machine.consume_fuel(count_elements(shape))
    offsets = (
        linearize_indices(values.shape, (n, indices.elements[n * shape[1] + w], c))
        for n, w, c in indexing.iterate_points(shape)
    )
    return Shaped(shape, [values.elements[offset] for offset in offsets])


@runs("tosa.cond_if", variadic=True)
def _run_cond_if(machine: Machine, op: Operation, condition: Shaped, *operands: Shaped) -> list[Datum]:
    block = op.regions[0 if require_definite(condition.elements[0], "condition") else 1].blocks[0]
    return machine.run_block(block, operands if block.args else ())


@runs("tosa.while_loop", variadic=True)
def _run_while_loop(machine: Machine, op: Operation, *operands: Shaped) -> Sequence[Datum]:
    carried: Sequence[Datum] = operands
    while require_definite(machine.run_region(op.regions[0], carried)[0].elements[0], "condition"):
        carried = machine.run_region(op.regions[1], carried)
    return carried
