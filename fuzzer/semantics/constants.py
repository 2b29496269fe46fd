"""Converts attributes and literals to values."""

import re
from functools import lru_cache

from fuzzer.errors import ZerostepError
from fuzzer.ir.attributes import Attribute, DenseAttr, FloatAttr, IntAttr, OpaqueAttr
from fuzzer.ir.literals import parse_int_literal
from fuzzer.ir.types import FloatType, ShapedType, Type, get_element_type
from fuzzer.semantics.custom_types import get_storage_type
from fuzzer.semantics.faults import Unsupported
from fuzzer.semantics.machine import Machine
from fuzzer.semantics.values import (
    POISON,
    Datum,
    Shaped,
    count_elements,
    get_static_shape,
    make_scalar,
    may_equal,
    width_of,
)


def evaluate_attribute(machine: Machine, attribute: Attribute) -> Datum:
    if type(attribute) is IntAttr or type(attribute) is FloatAttr:
        return make_scalar(attribute.value, attribute.type)
    if isinstance(attribute, OpaqueAttr):
        attribute = _resolve_resource(machine, attribute)
    if not isinstance(attribute, DenseAttr):
        raise Unsupported("constant of an unknown kind")
    shape, element = get_static_shape(attribute.type), attribute.type.element
    make_scalar(0, element)  # Raises Unsupported for an unknown element type.
    machine.consume_fuel(count_elements(shape) >> 3)
    return _make_shaped(shape, [make_scalar(literal, element) for literal in attribute.decode_values()])


def _make_shaped(shape: tuple[int, ...], elements: list[Datum]) -> Shaped:
    """A single element is a splat."""
    size = count_elements(shape)
    if len(elements) not in (1, size):
        raise ValueError("the number of elements differs from the type's")
    return Shaped(shape, elements if len(elements) == size else elements * size)


def _resolve_resource(machine: Machine, attribute: OpaqueAttr) -> Attribute:
    """Convert a `dense_resource` to a dense attribute. Return any other attribute unchanged."""
    name = re.fullmatch(r"dense_resource<(.*)>", attribute.text)
    digits = _parse_blobs(machine.module.resources).get(name[1]) if name else None
    if digits is None or not isinstance(attribute.type, ShapedType):
        return attribute
    return DenseAttr(f'"0x{digits}"', attribute.type)


@lru_cache(1)
def _parse_blobs(resources: str) -> dict[str, str]:
    """Return the hex digits of each blob by name, without the four-byte alignment prefix."""
    return dict(re.findall(r'((?<![\w$.-])[\w$.-]++|"[^"]*+")\s*:\s*"0x\w{8}(\w*)"', resources))


def parse_value(text: str, type: Type) -> Datum:
    """Parse the output of `format_value`. `type` must have a static shape. For a memref, return its contents."""
    element = get_element_type(type)
    storage = get_storage_type(element)

    def parse_scalar(token: str) -> Datum:
        if token == POISON.value:
            return POISON
        if isinstance(storage, FloatType):
            value = make_scalar(float(token), storage)
        else:
            width, literal = width_of(storage), parse_int_literal(token)
            if not -(1 << width - 1) <= literal < 1 << width:
                raise ValueError("out of range")
            value = make_scalar(literal, storage)
        if not may_equal(value, make_scalar(value, element)):
            raise ValueError("not normalized")
        return value

    try:
        if not isinstance(type, ShapedType):
            return parse_scalar(text.strip())
        return _make_shaped(get_static_shape(type), [*map(parse_scalar, re.findall(r"[^\s,\[\]]+", text))])
    except ValueError:
        raise ZerostepError(f"{text!r} is not a value of type {type}") from None
