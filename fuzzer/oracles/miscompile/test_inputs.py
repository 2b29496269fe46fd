"""Generates the arguments of a function from its signature alone, so that they are the same on every machine."""

import itertools
import math
import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from fuzzer.ir.types import INDEX, FloatType, IntegerType, ShapedType, Type
from fuzzer.semantics.custom_types import get_storage_type
from fuzzer.semantics.faults import Unsupported
from fuzzer.semantics.memory import DENSE, DynamicLayout
from fuzzer.semantics.values import Datum, Shaped, count_elements, make_scalar, width_of

type NumberGenerator = Callable[[random.Random, Type], float]

_FLOAT_EDGE_CASES = (0.0, -0.0, 1.0, -1.0, 0.5, -0.5, 2.5, -1.5, math.inf, -math.inf, math.nan)
# The largest finite value, the smallest subnormal, and the first power of two with a spacing of 1.
_FLOAT_LIMITS = {"f16": (65504.0, 2.0**-24, 2.0**10), "bf16": (3.38e38, 2.0**-133, 2.0**7)}
_FLOAT_LIMITS |= {"f32": (3.4028234e38, 2.0**-149, 2.0**23), "f64": (1.7976931348623157e308, 5e-324, 2.0**52)}
_MAX_ELEMENTS = 1 << 16
_PERIOD = 257  # Elements repeat after this many. It is prime, so that the rows of an argument differ.


def _draw_positive(rng: random.Random, type: Type) -> float:
    return rng.randint(1, 3 if type == INDEX else 60)


def _draw_small(rng: random.Random, type: Type) -> float:
    return rng.randint(-40, 40) / 4 if isinstance(type, FloatType) else rng.randint(-9, 9)


def _draw_edge_case(rng: random.Random, type: Type) -> float:
    if isinstance(type, FloatType):
        largest, smallest, integral = _FLOAT_LIMITS.get(type, _FLOAT_LIMITS["f16"])
        return rng.choice(
            (*_FLOAT_EDGE_CASES, largest, -largest, smallest, -smallest, integral + 1, -integral - 1, integral - 0.5)
        )
    width = width_of(type)
    sign_bit, half = 1 << width - 1, 1 << width // 2
    limits = (sign_bit, sign_bit, sign_bit - 1, sign_bit + 1)
    return rng.choice((0, 1, -1, -1, 2, -2, *limits, half, half - 1, half >> 1, width, width - 1))


def _draw_random(rng: random.Random, type: Type) -> float:
    if isinstance(type, FloatType):
        return math.ldexp(rng.uniform(-1, 1), rng.randint(-4, 12))
    return rng.getrandbits(width_of(type))


def _draw_mixed(rng: random.Random, type: Type) -> float:
    return rng.choice((_draw_positive, _draw_small, _draw_edge_case, _draw_random))(rng, type)


@dataclass(frozen=True, slots=True)
class _Distribution:
    base_extent: int  # For every `?`.
    draw_value: NumberGenerator
    draw_index: NumberGenerator  # For `index` arguments, which are often sizes or positions.


_DISTRIBUTIONS = (
    _Distribution(4, _draw_positive, _draw_positive),
    _Distribution(3, _draw_edge_case, _draw_edge_case),
    _Distribution(7, _draw_mixed, _draw_small),
    _Distribution(5, _draw_small, lambda rng, type: 5),
    _Distribution(4, _draw_edge_case, lambda rng, type: 0),
    _Distribution(1, _draw_random, lambda rng, type: 1),
    _Distribution(9, _draw_mixed, lambda rng, type: rng.randint(0, 8)),
    _Distribution(2, _draw_mixed, _draw_mixed),
)


# What each `?` adds to the base extent, by argument position, axis and trial. The unequal patterns satisfy the
# usual shape constraints: elementwise ops, independent arguments and matrix multiplication. The number of patterns
# is coprime with the number of distributions, so that every combination occurs.
_EXTENT_PATTERNS: tuple[Callable[[int, int, int], int], ...] = (
    lambda position, axis, trial: 0,
    lambda position, axis, trial: 0,
    lambda position, axis, trial: axis,
    lambda position, axis, trial: position % 3,
    lambda position, axis, trial: ((0, 1), (1, 2), (0, 2))[position % 3][axis % 2],
    lambda position, axis, trial: 0,
    lambda position, axis, trial: 1 - axis % 2,
    lambda position, axis, trial: 2 - position % 3,
    lambda position, axis, trial: random.Random(trial << 16 | position << 8 | axis).randrange(2),
)
_LAYOUTS = (DENSE, DynamicLayout(3, padding=3), DynamicLayout(1, inner_stride=2), DynamicLayout(2, column_major=True))


def get_trial_layout(trial: int) -> DynamicLayout:
    """Return the layout of the memref arguments in `trial`. The rotation pairs each layout with each distribution."""
    return _LAYOUTS[(trial + trial // len(_DISTRIBUTIONS)) % len(_LAYOUTS)]


def _get_shape(type: ShapedType, position: int, trial: int) -> tuple[int, ...]:
    base, pattern = (
        _DISTRIBUTIONS[trial % len(_DISTRIBUTIONS)].base_extent,
        _EXTENT_PATTERNS[trial % len(_EXTENT_PATTERNS)],
    )
    return tuple(
        base + pattern(position, axis, trial) if extent is None else extent for axis, extent in enumerate(type.shape)
    )


@lru_cache(4096)
def _generate_numbers(type: Type, count: int, position: int, trial: int) -> tuple[Datum, ...]:
    storage = get_storage_type(type)
    if not isinstance(storage, IntegerType | FloatType):
        raise Unsupported(f"argument of type {type}")
    distribution, rng = _DISTRIBUTIONS[trial % len(_DISTRIBUTIONS)], random.Random(trial << 16 | position)
    draw_number = distribution.draw_index if type == INDEX else distribution.draw_value
    return tuple(make_scalar(draw_number(rng, storage), type) for _ in range(count))


def generate_argument(type: Type, position: int, trial: int) -> Datum:
    """A memref is represented by its contents, which equal those of a tensor of its shape. Raises Unsupported."""
    shapes = []
    while isinstance(type, ShapedType):
        if not type.ranked or type.scalable or (type.kind == "tensor" and type.extra) or "memref" in type.element:
            raise Unsupported(f"argument of type {type}")
        shapes.append(_get_shape(type, position, trial))
        type = type.element
    size = math.prod(map(count_elements, shapes))
    if size > _MAX_ELEMENTS:
        raise Unsupported("too many elements")
    numbers = itertools.cycle(_generate_numbers(type, min(size, _PERIOD), position, trial))

    def build_value(depth: int) -> Datum:
        if depth == len(shapes):
            return next(numbers)
        return Shaped(shapes[depth], [build_value(depth + 1) for _ in range(count_elements(shapes[depth]))])

    return build_value(0)
