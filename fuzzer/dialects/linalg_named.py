"""The indexing maps and the region that the name of a named linalg op implies."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from fuzzer.ir.affine import AffineMap, Binary, Dim, Expr
from fuzzer.ir.attributes import FloatAttr, IntAttr
from fuzzer.ir.core import Block, Operation, Value
from fuzzer.ir.types import I1, INDEX, ComplexType, FloatType, IntegerType, Type


class NamedOpSpec(NamedTuple):
    body: str  # "contract", "quantized", "copy", "pool " and a function, or a function of the inputs.
    input_count: int
    loops: str = ""  # One letter per loop; uppercase is the window of the same lowercase letter. Empty if elementwise.
    subscripts: str = ""  # One word of loop letters per shaped operand.


_CONTRACTIONS = {
    "matmul": "mnk mk kn mn",
    "batch_matmul": "bmnk bmk bkn bmn",
    "batch_reduce_matmul": "bmnk bmk bkn mn",
    "matvec": "mk mk k m",
    "vecmat": "nk k kn n",
    "batch_matvec": "bmk bmk bk bm",
    "batch_vecmat": "bnk bk bkn bn",
    "dot": "k k k ",
    "mmt4d": "mnkxyz mkxz nkyz mnxy",
    "batch_mmt4d": "bmnkxyz bmkxz bnkyz bmnxy",
    "conv_1d": "wW w W w",
    "conv_2d": "hwHW hw HW hw",
    "conv_3d": "dhwDHW dhw DHW dhw",
    "conv_1d_nwc_wcf": "nwfWc nwc Wcf nwf",
    "conv_1d_ncw_fcw": "nfwcW ncw fcW nfw",
    "conv_2d_nhwc_hwcf": "nhwfHWc nhwc HWcf nhwf",
    "conv_2d_nhwc_fhwc": "nhwfHWc nhwc fHWc nhwf",
    "conv_2d_nchw_fchw": "nfhwcHW nchw fcHW nfhw",
    "conv_2d_ngchw_fgchw": "ngfhwcHW ngchw fgcHW ngfhw",
    "conv_2d_ngchw_gfchw": "ngfhwcHW ngchw gfcHW ngfhw",
    "conv_2d_nhwgc_gfhwc": "nhwgfHWc nhwgc gfHWc nhwgf",
    "conv_3d_ndhwc_dhwcf": "ndhwfDHWc ndhwc DHWcf ndhwf",
    "conv_3d_ncdhw_fcdhw": "nfdhwcDHW ncdhw fcDHW nfdhw",
    "depthwise_conv_1d_nwc_wc": "nwcW nwc Wc nwc",
    "depthwise_conv_1d_ncw_cw": "nwcW ncw cW ncw",
    "depthwise_conv_1d_nwc_wcm": "nwcmW nwc Wcm nwcm",
    "depthwise_conv_2d_nhwc_hwc": "nhwcHW nhwc HWc nhwc",
    "depthwise_conv_2d_nchw_chw": "nhwcHW nchw cHW nchw",
    "depthwise_conv_2d_nhwc_hwcm": "nhwcmHW nhwc HWcm nhwcm",
    "depthwise_conv_3d_ndhwc_dhwc": "ndhwDHWc ndhwc DHWc ndhwc",
    "depthwise_conv_3d_ncdhw_cdhw": "ndhwDHWc ncdhw cDHW ncdhw",
    "depthwise_conv_3d_ndhwc_dhwcm": "ndhwmDHWc ndhwc DHWcm ndhwcm",
}
_QUANTIZED = (
    "quantized_matmul quantized_batch_matmul conv_2d_nhwc_hwcf_q conv_2d_nhwc_fhwc_q conv_2d_nchw_fchw_q"
    " conv_2d_ngchw_gfchw_q conv_2d_nhwgc_gfhwc_q conv_3d_ndhwc_dhwcf_q depthwise_conv_2d_nhwc_hwc_q"
    " depthwise_conv_2d_nhwc_hwcm_q"
)
_POOLINGS = {
    "nwc": ("W", "sum max min max_unsigned min_unsigned"),
    "ncw": ("W", "sum max"),
    "nhwc": ("HW", "sum max min max_unsigned min_unsigned"),
    "nchw": ("HW", "sum max"),
    "ndhwc": ("DHW", "sum max min"),
}
_MATH = ("exp", "log", "ceil", "floor", "round", "sqrt", "rsqrt", "tanh", "erf")
# The op that implements each function on floats, integers, i1 and complex numbers.
_FUNCTIONS: dict[str, tuple[str, ...]] = {
    "add": ("arith.addf", "arith.addi", "arith.ori", "complex.add"),
    "sub": ("arith.subf", "arith.subi", "", "complex.sub"),
    "mul": ("arith.mulf", "arith.muli", "arith.andi", "complex.mul"),
    "div": ("arith.divf", "arith.divsi", "", "complex.div"),
    "div_unsigned": ("", "arith.divui", "", ""),
    "max": ("arith.maximumf", "arith.maxsi", "arith.maxsi", ""),
    "min": ("arith.minimumf", "arith.minsi", "arith.minsi", ""),
    "max_unsigned": ("arith.maximumf", "arith.maxui", "arith.maxui", ""),
    "min_unsigned": ("arith.minimumf", "arith.minui", "arith.minui", ""),
    "abs": ("math.absf", "", "", ""),
    "negf": ("arith.negf", "", "", ""),
    **{name: (f"math.{name}", "", "", "") for name in (*_MATH, "powf")},
}
_ELEMENTWISE = {
    **dict.fromkeys((*_MATH, "abs", "negf", "reciprocal", "square"), 1),
    **dict.fromkeys(["add", "sub", "mul", "div", "div_unsigned", "max", "min", "powf"], 2),
    "select": 3,
}


def _make_contraction_spec(body: str, inputs: int, name: str) -> NamedOpSpec:
    return NamedOpSpec(body, inputs, *_CONTRACTIONS[name.removeprefix("quantized_").removesuffix("_q")].split(" ", 1))


NAMED_OPS = {
    "copy": NamedOpSpec("copy", 1),
    "fill": NamedOpSpec("copy", 1),
    **{name: NamedOpSpec(name, inputs) for name, inputs in _ELEMENTWISE.items()},
    **{name: _make_contraction_spec("contract", 2, name) for name in _CONTRACTIONS},
    **{name: _make_contraction_spec("quantized", 4, name) for name in _QUANTIZED.split()},
    **{
        f"pooling_{layout}_{function}": NamedOpSpec(
            f"pool {function}", 2, layout + window, f"{layout} {window} {layout}"
        )
        for layout, (window, functions) in _POOLINGS.items()
        for function in functions.split()
    },
}


@lru_cache(256)
def build_implied_maps(
    spec: NamedOpSpec, strides: tuple[int, ...], dilations: tuple[int, ...]
) -> tuple[AffineMap, ...]:
    """`spec` must not be elementwise. Strides and dilations default to 1; a single one applies to every window."""
    windows = [letter.lower() for letter in spec.loops if letter.isupper()]

    def scale_dim(letter: str, factors: tuple[int, ...]) -> Expr:
        dim = Dim(spec.loops.index(letter))
        factor = factors[windows.index(letter.lower()) % len(factors)] if factors else 1
        return dim if factor == 1 else Binary("*", dim, factor)

    first, *others = spec.subscripts.split(" ")
    results: list[list[Expr]] = [
        [
            Binary("+", scale_dim(x, strides), scale_dim(x.upper(), dilations)) if x in windows else scale_dim(x, ())
            for x in first
        ],
        *[[scale_dim(letter, ()) for letter in word] for word in others],
    ]
    results[2:2] = [[]] * (spec.input_count - 2)  # The zero points.
    return tuple([AffineMap(len(spec.loops), 0, tuple(exprs)) for exprs in results])


def build_implied_block(body: str, elements: Sequence[Type], unsigned: bool = False) -> Block:
    """Build MLIR's block for `body` from the operands' element types. Raises ValueError if none exists."""
    block = Block(elements)
    *inputs, output = block.args
    unsigned |= body.startswith("pool") and body.endswith("unsigned")

    def emit_op(name: str, *operands: Value) -> Value:
        return block.append(Operation(name, operands, [operands[-1].type])).result

    def apply_op(function: str, *operands: Value) -> Value:
        return emit_op(_get_scalar_op(function, operands[0].type), *operands)

    def cast_arg(value: Value) -> Value:
        name = _get_cast_op(value.type, output.type, unsigned)
        return block.append(Operation(name, [value], [output.type])).result if name else value

    match body.split(), inputs:
        case ["copy"], [a]:
            result = cast_arg(a)
        case ["contract"], [a, b]:
            result = apply_op("add", output, apply_op("mul", cast_arg(a), cast_arg(b)))
        case ["quantized"], [a, b, a_zero, b_zero]:
            left, right = (
                apply_op("sub", cast_arg(a), cast_arg(a_zero)),
                apply_op("sub", cast_arg(b), cast_arg(b_zero)),
            )
            result = apply_op("add", output, apply_op("mul", left, right))
        case ["pool", function], [a, _]:
            result = apply_op("add" if function == "sum" else function, output, cast_arg(a))
        case ["select"], [_, _, _]:
            result = emit_op("arith.select", *inputs)
        case ["square"], [a]:
            result = apply_op("mul", a, a)
        case ["reciprocal"], [a]:
            one = FloatAttr.from_value(1.0, a.type) if isinstance(a.type, FloatType) else IntAttr(1, a.type)
            result = apply_op("div", block.append(Operation("arith.constant", [], [a.type], {"value": one})).result, a)
        case [function], [_] | [_, _] if function in _FUNCTIONS:
            result = apply_op(function, *inputs)
        case _:
            raise ValueError(f"'{body}' is not defined on {len(inputs)} inputs")
    block.append(Operation("linalg.yield", [result]))
    return block


def _get_scalar_op(function: str, type: Type) -> str:
    kinds = (
        isinstance(type, FloatType),
        isinstance(type, IntegerType) and type != I1,
        type == I1,
        isinstance(type, ComplexType),
    )
    for name, is_match in zip(_FUNCTIONS[function], kinds, strict=True):
        if name and is_match:
            return name
    raise ValueError(f"'{function}' is not defined on {type}")


def _get_cast_op(source: Type, target: Type, unsigned: bool) -> str | None:
    sign = "ui" if unsigned else "si"
    match source, target:
        case _ if source == target:
            return None
        case IntegerType() as a, IntegerType() as b if INDEX in (a, b):
            return "arith.index_cast"
        case IntegerType() as a, IntegerType() as b:
            return f"arith.ext{sign}" if a.width < b.width else "arith.trunci"
        case IntegerType(), FloatType():
            return f"arith.{sign}tofp"
        case FloatType(), IntegerType():
            return f"arith.fpto{sign}"
        case FloatType() as a, FloatType() as b if a.width != b.width:
            return "arith.extf" if a.width < b.width else "arith.truncf"
    raise ValueError(f"{source} cannot be cast to {target}")
