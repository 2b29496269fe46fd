"""The index dialect, for a target whose indices have 64 bits."""

from fuzzer.ir.core import Operation
from fuzzer.semantics import integers
from fuzzer.semantics.integers import Kernel
from fuzzer.semantics.machine import Machine
from fuzzer.semantics.meanings import ElementwiseOpInfo, elementwise, register_constant
from fuzzer.semantics.props import get_keyword
from fuzzer.semantics.values import width_of


@register_constant("index.sizeof")
def _evaluate_sizeof(machine: Machine, op: Operation) -> int:
    return width_of(op.result.type)


@elementwise(*(f"index.{name}" for name in integers.BINARY))
def _plan_binary(site: ElementwiseOpInfo) -> Kernel:
    return integers.make_binary_kernel(site.name, width_of(site.result))


@elementwise("index.cmp")
def _plan_cmp(site: ElementwiseOpInfo) -> Kernel:
    return integers.make_comparison_kernel(get_keyword(site.props["pred"]), width_of(site.source))


@elementwise("index.casts", "index.castu")
def _plan_cast(site: ElementwiseOpInfo) -> Kernel:
    return integers.make_resize_kernel(width_of(site.source), width_of(site.result), signed=site.name == "casts")
