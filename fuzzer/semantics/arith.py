"""The arith dialect."""

import math
import operator
from fractions import Fraction

from fuzzer.dialects.arith import INT_PREDICATES
from fuzzer.ir.core import Operation
from fuzzer.semantics import floats, integers
from fuzzer.semantics.bits import reinterpret_bits
from fuzzer.semantics.constants import evaluate_attribute
from fuzzer.semantics.faults import Unsupported
from fuzzer.semantics.integers import Kernel, strict
from fuzzer.semantics.machine import Machine
from fuzzer.semantics.meanings import ElementwiseOpInfo, elementwise, register_constant
from fuzzer.semantics.props import get_int
from fuzzer.semantics.rounding import RoundingMode, get_float_format
from fuzzer.semantics.values import POISON, Datum, get_bounds, merge_indefinite, width_of, wrap_integer


@register_constant("arith.constant", "index.constant", "index.bool.constant")
def _evaluate_constant(machine: Machine, op: Operation) -> Datum:
    return evaluate_attribute(machine, op.props["value"])


@elementwise(*(f"arith.{name}i" for name in integers.BINARY))
def _plan_integer_binary(site: ElementwiseOpInfo) -> Kernel:
    return integers.make_binary_kernel(site.name[:-1], width_of(site.result), site.flags)


@elementwise(*(f"arith.{name}" for name in floats.BINARY))
def _plan_float_binary(site: ElementwiseOpInfo) -> Kernel:
    if "roundingmode" in site.props:
        raise Unsupported("arithmetic with a rounding mode")
    return floats.make_binary_kernel(site.name, get_float_format(site.result), site.flags)


@elementwise("arith.negf")
def _plan_negf(site: ElementwiseOpInfo) -> Kernel:
    return floats.make_kernel(operator.neg, get_float_format(site.result), site.flags)


@elementwise("arith.addui_extended", "arith.mului_extended", "arith.mulsi_extended")
def _plan_extended(site: ElementwiseOpInfo) -> Kernel:
    width = width_of(site.result)
    mask = -1 if site.name == "mulsi_extended" else (1 << width) - 1
    operation, high_width = (operator.add, 1) if site.name == "addui_extended" else (operator.mul, width)

    def kernel(a: Datum, b: Datum) -> tuple[Datum, Datum]:
        if type(a) is not int or type(b) is not int:
            return merge_indefinite(a, b), merge_indefinite(a, b)
        wide_result = operation(a & mask, b & mask)
        return wrap_integer(wide_result, width), wrap_integer(wide_result >> width, high_width)

    return kernel


@elementwise("arith.cmpi")
def _plan_cmpi(site: ElementwiseOpInfo) -> Kernel:
    return integers.make_comparison_kernel(INT_PREDICATES[get_int(site.props["predicate"])], width_of(site.source))


@elementwise("arith.cmpf")
def _plan_cmpf(site: ElementwiseOpInfo) -> Kernel:
    return floats.make_comparison_kernel(get_int(site.props["predicate"]), site.flags)


@elementwise("arith.select")
def _plan_select(site: ElementwiseOpInfo) -> Kernel:
    return integers.select_value


@elementwise("arith.extsi", "arith.extui", "arith.trunci", "arith.index_cast", "arith.index_castui")
def _plan_resize(site: ElementwiseOpInfo) -> Kernel:
    signed = not site.name.endswith("ui")
    return integers.make_resize_kernel(width_of(site.source), width_of(site.result), signed=signed, flags=site.flags)


@elementwise("arith.sitofp", "arith.uitofp")
def _plan_to_float(site: ElementwiseOpInfo) -> Kernel:
    format = get_float_format(site.result)
    mask = -1 if site.name == "sitofp" else (1 << width_of(site.source)) - 1
    widen = floats.make_kernel(operator.pos, format, site.flags & floats.INEXACT)

    def convert(a: int) -> Datum:
        if a < 0 and "nneg" in site.flags:
            return POISON
        result = format.round_int(a & mask)
        return result if result == a & mask else widen(result)

    return strict(convert)


@elementwise("arith.fptosi", "arith.fptoui")
def _plan_to_integer(site: ElementwiseOpInfo) -> Kernel:
    width = width_of(site.result)
    lowest = -(1 << width - 1) if site.name == "fptosi" else 0

    def convert(a: float) -> Datum:
        return wrap_integer(int(a), width) if math.isfinite(a) and lowest <= int(a) < lowest + (1 << width) else POISON

    return floats.make_discrete_kernel(convert)


@elementwise("arith.extf", "arith.truncf", "arith.convertf")
def _plan_change_format(site: ElementwiseOpInfo) -> Kernel:
    format = get_float_format(site.result)
    mode = (
        RoundingMode(get_int(site.props["roundingmode"])) if "roundingmode" in site.props else RoundingMode.NEAREST_EVEN
    )

    def round_directed(a: float) -> float:
        return format.round_exact(Fraction(a), mode) if a and math.isfinite(a) else a

    convert = floats.make_kernel(
        float if mode is RoundingMode.NEAREST_EVEN else round_directed, format, site.flags - floats.INEXACT
    )

    def convert_or_cancel(a: Datum) -> Datum:
        """With `contract`, a truncation and the extension after it may cancel, so the operand is a valid result."""
        result = convert(a)
        return floats.make_hull(result, [*get_bounds(result), *get_bounds(a)]) if isinstance(result, float) else result

    return convert_or_cancel if site.name != "extf" and "contract" in site.flags else convert


@elementwise("arith.bitcast")
def _plan_bitcast(site: ElementwiseOpInfo) -> Kernel:
    return lambda a: reinterpret_bits([a], site.source, site.result)[0]
