"""Types. Each is a string of its canonical MLIR text, so comparing, hashing and printing are string operations.

Create them with the functions below. A type that has no class here is an opaque `Type`.
"""

import math
import re
from functools import lru_cache

Shape = tuple[int | None, ...]
"""Extents, with None for `?`."""

DYNAMIC = -(2**63)
"""The value that represents `?` in attributes such as `static_sizes`."""

_CACHE_SIZE = 8192


class Type(str):
    __slots__ = ()


class IntegerType(Type):
    """`i8`, `si8`, `ui8`, or `index`, which is 64 bits wide."""

    __slots__ = ("signedness", "width")
    width: int
    signedness: str  # "", "s" or "u"


class FloatType(Type):
    __slots__ = ("width",)
    width: int


class ComplexType(Type):
    __slots__ = ("element",)
    element: Type


class FunctionType(Type):
    __slots__ = ("inputs", "results")
    inputs: tuple[Type, ...]
    results: tuple[Type, ...]


class ShapedType(Type):
    """A tensor, memref or vector. An unranked one has an empty shape and `ranked` false."""

    __slots__ = ("element", "extra", "kind", "ranked", "scalable", "shape")
    kind: str
    shape: Shape
    element: Type
    ranked: bool
    extra: tuple[str, ...]  # The text of the encoding, or of the layout and the memory space.
    scalable: tuple[int, ...]  # The indices of a vector's `[n]` extents.

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int | None:
        """The number of elements, or None if it is not static."""
        if not self.ranked or self.scalable or None in self.shape:
            return None
        return math.prod(extent or 0 for extent in self.shape)

    def with_element(self, element: Type) -> ShapedType:
        return get_shaped_type(self.kind, self.shape if self.ranked else None, element, self.extra, self.scalable)

    def with_shape(self, shape: Shape | None) -> ShapedType:
        return get_shaped_type(self.kind, shape, self.element, self.extra, self.scalable)


@lru_cache(_CACHE_SIZE)
def get_integer_type(width: int, signedness: str = "") -> IntegerType:
    return _create_integer_type(f"{signedness}i{width}", width, signedness)


def _create_integer_type(text: str, width: int, signedness: str) -> IntegerType:
    type = IntegerType(text)
    type.width, type.signedness = width, signedness
    return type


@lru_cache(_CACHE_SIZE)
def get_float_type(name: str) -> FloatType:
    type = FloatType(name)
    type.width = 19 if name == "tf32" else int(re.findall(r"\d+", name)[0])
    return type


@lru_cache(_CACHE_SIZE)
def get_complex_type(element: Type) -> ComplexType:
    type = ComplexType(f"complex<{element}>")
    type.element = element
    return type


@lru_cache(_CACHE_SIZE)
def get_function_type(inputs: tuple[Type, ...], results: tuple[Type, ...]) -> FunctionType:
    type = FunctionType(f"({', '.join(inputs)}) -> {format_result_types(results)}")
    type.inputs, type.results = inputs, results
    return type


def format_result_types(types: tuple[Type, ...] | list[Type]) -> str:
    """Return the text of `types` after `->`."""
    return types[0] if len(types) == 1 and types[0][0] != "(" else f"({', '.join(types)})"


@lru_cache(_CACHE_SIZE)
def get_shaped_type(
    kind: str, shape: Shape | None, element: Type, extra: tuple[str, ...] = (), scalable: tuple[int, ...] = ()
) -> ShapedType:
    extents = ["?" if n is None else f"[{n}]" if i in scalable else str(n) for i, n in enumerate(shape or ())]
    body = "x".join([*(["*"] if shape is None else extents), element])
    type = ShapedType(f"{kind}<{', '.join([body, *extra])}>")
    type.kind, type.shape, type.ranked = kind, shape or (), shape is not None
    type.element, type.extra, type.scalable = element, extra, scalable
    return type


def get_tensor_type(shape: Shape | None, element: Type, *encoding: str) -> ShapedType:
    return get_shaped_type("tensor", shape, element, encoding)


def get_memref_type(shape: Shape | None, element: Type, *layout_and_space: str) -> ShapedType:
    return get_shaped_type("memref", shape, element, layout_and_space)


def get_vector_type(shape: Shape, element: Type) -> ShapedType:
    return get_shaped_type("vector", shape, element)


def get_element_type(type: Type) -> Type:
    """Return the element type of a shaped type, and any other type unchanged."""
    return type.element if isinstance(type, ShapedType) else type


INDEX = _create_integer_type("index", 64, "")
I1, I8, I16, I32, I64 = map(get_integer_type, (1, 8, 16, 32, 64))
F16, BF16, F32, F64 = map(get_float_type, ("f16", "bf16", "f32", "f64"))
NONE = Type("none")
