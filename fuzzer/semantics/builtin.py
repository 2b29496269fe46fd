"""The builtin dialect: the casts that a partial conversion inserts."""

from collections.abc import Sequence

from fuzzer.ir.core import Operation
from fuzzer.ir.types import IntegerType, ShapedType, Type
from fuzzer.semantics import memref
from fuzzer.semantics.custom_types import get_storage_type
from fuzzer.semantics.faults import Unsupported
from fuzzer.semantics.machine import Machine
from fuzzer.semantics.meanings import runs
from fuzzer.semantics.memory import View
from fuzzer.semantics.values import Datum


def _has_same_bits(source: Type, target: Type) -> bool:
    if isinstance(source, ShapedType) and isinstance(target, ShapedType):
        return (
            source.kind == target.kind
            and source.shape == target.shape
            and _has_same_bits(source.element, target.element)
        )
    if isinstance(source, IntegerType) and isinstance(target, IntegerType):
        return source.width == target.width
    return source == target or get_storage_type(source) == target or source == get_storage_type(target)


@runs("builtin.unrealized_conversion_cast", variadic=True)
def _run_unrealized_cast(machine: Machine, op: Operation, *operands: Datum) -> Sequence[Datum]:
    """The op has no semantics, but conversions preserve the bits between `index` and `i64`, or `ui8` and `i8`."""
    pairs = zip(op.operands, op.results, strict=False)
    if len(operands) != len(op.results) or not all(_has_same_bits(a.type, b.type) for a, b in pairs):
        raise Unsupported(f"op {op.name}")
    results = zip(operands, op.results, strict=True)
    return [memref.cast_view(value, result.type) if type(value) is View else value for value, result in results]
