"""Reads an op's properties, in the syntax of any supported release."""

import re
from collections.abc import Sequence

from fuzzer.ir.attributes import ArrayAttr, Attribute, DenseAttr, IntArray, IntAttr
from fuzzer.ir.core import Operation
from fuzzer.semantics.integers import Flags
from fuzzer.semantics.values import Datum, count_elements

_FASTMATH_FLAGS = ("reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn")


def get_ints(attribute: Attribute | None) -> tuple[int, ...]:
    """Return the integers of a list attribute, or none if `attribute` is None."""
    if isinstance(attribute, IntArray):
        return attribute.values
    if isinstance(attribute, ArrayAttr):
        return tuple(get_int(item) for item in attribute.items)
    if isinstance(attribute, DenseAttr):
        values, size = tuple(map(int, attribute.decode_values())), count_elements([attribute.type.size or 0])
        return values if len(values) == size else values * size
    if attribute is None:
        return ()
    raise TypeError(f"{attribute} is not a list of integers")


def get_int(attribute: Attribute | None) -> int:
    if not isinstance(attribute, IntAttr):
        raise TypeError(f"{attribute} is not an integer")
    return attribute.value


def get_keyword(attribute: Attribute | None) -> str:
    """Return the last word: the `add` of `#vector.kind<add>`, or the `slt` of `#index<cmp_predicate slt>`."""
    return str(re.findall(r"\w+", str(attribute))[-1])


def get_flags(op: Operation) -> Flags:
    props = op.props
    flags = {flag for name in ("fastmath", "overflowFlags") for flag in re.findall(r"\w+", str(props.get(name, "")))}
    flags.update(flag for name, flag in (("isExact", "exact"), ("nonNeg", "nneg")) if name in props)
    return frozenset(
        flags.union(_FASTMATH_FLAGS if "fast" in flags else ()) & {*_FASTMATH_FLAGS, "nsw", "nuw", "exact", "nneg"}
    )


def group_operands(op: Operation, operands: Sequence[Datum]) -> list[Sequence[Datum]]:
    """Group the values `operands` by the `operandSegmentSizes` of `op`."""
    groups, start = [], 0
    for segment in op.get_segments():
        groups.append(operands[start : start + len(segment)])
        start += len(segment)
    return groups
