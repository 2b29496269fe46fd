"""Truncates the data of a dense constant to fit a smaller type."""

import math
from dataclasses import replace
from itertools import product
from typing import Any

from fuzzer.ir.attributes import DenseAttr, FloatAttr, IntAttr
from fuzzer.ir.types import FloatType, IntegerType, ShapedType, Type

_HEX = '"0x'
_MAX_DECIMAL_ELEMENTS = 64  # A constant with more elements stays in hexadecimal.
_MAX_DECODED_ELEMENTS = 4096


def get_byte_size(type: Type) -> int:
    """Return the size of a value of `type` in bytes, or 0 unless it is an integer or float type."""
    return math.ceil(type.width / 8) if isinstance(type, IntegerType | FloatType) else 0


def decode_elements(dense: DenseAttr) -> list[Any]:
    """Return the elements of `dense`, or none if it is a splat, is large, or has other elements than numbers."""
    size = dense.type.size or 0
    try:
        values = dense.decode_values() if size <= _MAX_DECODED_ELEMENTS else []
    except ValueError:
        return []
    return values if len(values) == size > 1 else []


def expand_elements(dense: DenseAttr) -> list[Any]:
    """Return the elements of a small constant, with a splat expanded."""
    values = dense.decode_values()
    return values * (dense.type.size or 0) if len(values) == 1 else values


def create_dense_list(values: list[int], template_type: ShapedType) -> DenseAttr:
    return DenseAttr.from_values(values, template_type.with_shape((len(values),)))


def slice_corner(dense: DenseAttr, type: ShapedType, *, last: bool) -> DenseAttr:
    """Return the first or `last` elements of each dimension as `type`, of the same rank, if they can be decoded."""
    if not (values := decode_elements(dense)):
        return dense
    old, new = ([extent or 0 for extent in shaped.shape] for shaped in (dense.type, type))
    by_index = dict(zip(product(*map(range, old)), values, strict=True))
    windows = (
        range(old_extent - new_extent, old_extent) if last else range(new_extent)
        for old_extent, new_extent in zip(old, new, strict=True)
    )
    return DenseAttr.from_values([by_index[index] for index in product(*windows)], type)


def get_first_element(dense: DenseAttr) -> IntAttr | FloatAttr | None:
    type = dense.type.element
    if not get_byte_size(type) or not (values := truncate_elements(dense, 1, dense.type).decode_values()):
        return None
    return FloatAttr.from_value(values[0], type) if isinstance(type, FloatType) else IntAttr(int(values[0]), type)


def truncate_elements(dense: DenseAttr, count: int, type: ShapedType) -> DenseAttr:
    """Return the first `count` elements as a constant of `type`. Hexadecimal data is truncated before decoding."""
    old, new = dense.type.element, type.element
    if dense.body.startswith(_HEX) and isinstance(old, IntegerType | FloatType) and old.width >= 8:
        end = min(len(_HEX) + 2 * count * get_byte_size(old), len(dense.body) - 1)
        dense = replace(dense, body=dense.body[:end] + '"')
        if new == old and count > _MAX_DECIMAL_ELEMENTS:
            return replace(dense, type=type)
    try:
        values = dense.decode_values()[:count]
        if isinstance(new, IntegerType) and isinstance(old, IntegerType | FloatType) and new.width < old.width:
            values = [int(value) % (1 << new.width) for value in values]
        return DenseAttr.from_values(values, type)
    except ValueError, OverflowError:  # The elements are not numbers, or do not fit the new type.
        return replace(dense, type=type)
