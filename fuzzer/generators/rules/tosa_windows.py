"""TOSA's convolutions, pools and resizes. Old releases check less, so they also get zero strides and kernels."""

from collections.abc import Iterable
from dataclasses import dataclass

from fuzzer.generators.builder import Builder
from fuzzer.generators.edges import Edge
from fuzzer.generators.rules.tosa_float import draw_tosa_element, make_nonempty
from fuzzer.generators.rules.tosa_layout import draw_result_type, emit_pad, emit_shape_op
from fuzzer.generators.version_variants import versioned_rule
from fuzzer.ir.attributes import Attribute, IntArray, OpaqueAttr, StringAttr
from fuzzer.ir.core import Value
from fuzzer.ir.types import BF16, F16, F32, I8, I32, Shape, Type, get_tensor_type


@dataclass(frozen=True, slots=True)
class _WindowAxis:
    kernel: int
    stride: int
    dilation: int
    pad: tuple[int, int]
    source: int | None
    result: int | None


def _draw_axis(b: Builder, old: bool, *, dilated: bool) -> _WindowAxis:
    def draw_factor() -> int:
        return b.pick((1 << 16, 1 << 31, 7)) if b.odd() else b.pick((1, 1, 1, 2, 3))

    kernel, stride = b.pick((1, 1, 2, 3)), draw_factor()
    dilation, result = draw_factor() if dilated else 1, b.pick((1, 2, 4))
    span = (result - 1) * stride + (kernel - 1) * dilation + 1
    pad = b.draw(min(kernel, (span + 1) // 2)), b.draw(min(kernel, (span + 1) // 2))
    if old and b.odd():
        stride = b.draw_number(Edge.DIVISOR) if b.draw(2) else 0
    dynamic = b.draw_bool(b.config.dynamic_rate)
    return _WindowAxis(kernel, stride, dilation, pad, None if dynamic else span - sum(pad), None if dynamic else result)


def _draw_elements(b: Builder) -> tuple[Type, Type]:
    """Draw the element types of the operands and of the accumulator."""
    return b.pick(((F32, F32), (F32, F32), (I8, I32), (F16, F16), (BF16, F32)))


def _pick_zero_point(b: Builder, element: Type) -> Value:
    type = get_tensor_type((1,), element)
    return b.value(type) if element == I8 and b.draw(2) else b.argument(type) if b.odd() else b.constant(0, type)


def _pick_input(b: Builder, old: bool, shape: Shape, element: Type) -> Value:
    if b.draw(4) < 3:
        return b.value(get_tensor_type(shape, element))
    # Canonicalization folds a pad into the window op that uses it.
    padded = emit_pad(b, old, b.value(get_tensor_type((None,) * len(shape), element)))
    padded.type = get_tensor_type(shape, element)
    return padded


def _make_array(numbers: Iterable[int]) -> IntArray:
    return IntArray(tuple(numbers))


@versioned_rule(2.5)
def generate_convolution(b: Builder, old: bool) -> None:
    name = b.pick(("conv2d", "depthwise_conv2d", "transpose_conv2d", "conv3d"))
    transposed = name == "transpose_conv2d"
    axes = [_draw_axis(b, old, dilated=not transposed) for _ in range(3 if name == "conv3d" else 2)]
    (element, accumulator), (batch, channels) = _draw_elements(b), make_nonempty(b.draw_shape(2))
    outputs = b.pick((1, 2, 4, None if b.draw_bool(b.config.dynamic_rate) else 3))
    kernel = [None if not transposed and b.odd() else axis.kernel for axis in axes]
    sources, results = [axis.source for axis in axes], [axis.result for axis in axes]
    weights = (outputs, *kernel, channels)
    if name == "depthwise_conv2d":
        weights, outputs = (*kernel, channels, outputs), channels and outputs and channels * outputs
    pad = [amount for axis in axes for amount in axis.pad]
    props: dict[str, Attribute] = {"stride": _make_array(axis.stride for axis in axes)}
    if transposed:
        sources, results = results, sources
        props["out_pad"] = _make_array(-amount for amount in pad)
        props |= {"out_shape": _make_array(n or -1 for n in (batch, *results, outputs))} if old else {}
    else:
        props |= {"pad": _make_array(pad), "dilation": _make_array(axis.dilation for axis in axes)}
    result = accumulator if element == I8 else element
    operands = [_pick_input(b, old, (batch, *sources, channels), element)]
    operands += b.get_values(
        (get_tensor_type(weights, element), get_tensor_type((b.pick((outputs, outputs, 1)),), result))
    )
    if not old:
        operands += _pick_zero_point(b, element), _pick_zero_point(b, element)
        props["acc_type"] = accumulator
    elif element == I8:
        props["quantization_info"] = OpaqueAttr(f"#tosa.conv_quant<input_zp = {b.pick((0, -128, 300))}, weight_zp = 1>")
    b.emit(f"tosa.{name}", operands, draw_result_type(b, (batch, *results, outputs), result), **props)


@versioned_rule(1.2)
def generate_pool(b: Builder, old: bool) -> None:
    axes, average = [_draw_axis(b, old, dilated=False) for _ in range(2)], b.draw(2)
    (element, accumulator), (batch, channels) = _draw_elements(b), make_nonempty(b.draw_shape(2))
    element = element if average else draw_tosa_element(b)
    operands = [_pick_input(b, old, (batch, *(axis.source for axis in axes), channels), element)]
    props: dict[str, Attribute] = {"kernel": _make_array(0 if old and b.odd() else axis.kernel for axis in axes)}
    props["stride"] = _make_array(axis.stride for axis in axes)
    props["pad"] = _make_array(amount for axis in axes for amount in axis.pad)
    if average:
        props["acc_type"] = accumulator
        operands += () if old else (_pick_zero_point(b, element), _pick_zero_point(b, element))
    elif not old and b.draw(3) == 2:
        props["nan_mode"] = OpaqueAttr("#tosa.nan_mode<IGNORE>")
    result = draw_result_type(b, (batch, *(axis.result for axis in axes), channels), element)
    b.emit("tosa.avg_pool2d" if average else "tosa.max_pool2d", operands, result, **props)


@versioned_rule(1)
def generate_resize(b: Builder, old: bool) -> None:
    batch, height, width, channels = shape = make_nonempty(b.draw_shape(4))
    scale: list[int] = []
    offset, border, extents = [], [], []
    for extent in (height, width):
        numerator, denominator = b.pick((1 << 31, 2047)) if b.odd() else b.pick((2, 1, 4)), b.pick((1, 1, 2, 3))
        start = b.pick((0, 0, -1))
        span = ((extent or 1) - 1) * numerator - start
        end = -span % denominator + denominator * b.draw(2)
        scale += numerator, 0 if old and b.odd() else denominator
        offset.append(start)
        border.append(end)
        extents.append(extent and (span + end) // denominator + 1)
    (element, wide), mode = _draw_elements(b), b.pick(("NEAREST_NEIGHBOR", "BILINEAR"))
    result = draw_result_type(b, (batch, *extents, channels), wide if (element, mode) == (I8, "BILINEAR") else element)
    source = b.value(get_tensor_type(shape, element))
    op = emit_shape_op(b, old, "tosa.resize", source, result, scale=scale, offset=offset, border=border)
    op.props["mode"] = StringAttr(mode) if old else OpaqueAttr(f"#tosa.resize_mode<{mode}>")
