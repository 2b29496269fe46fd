"""Per-program dialects, types and probabilities (swarm testing). Many passes skip programs that mix many features."""

from dataclasses import dataclass

from fuzzer.generators.choices import Choices
from fuzzer.ir.types import (
    BF16,
    F16,
    F32,
    F64,
    I1,
    I8,
    I16,
    I32,
    I64,
    INDEX,
    FloatType,
    IntegerType,
    get_float_type,
    get_integer_type,
)

_INTEGERS = (I32, I32, I32, I64, I64, I8, I8, I16, INDEX, I1)
_FLOATS = (F32, F32, F32, F32, F64, F64, F16, BF16)
_IRREGULAR_INTEGERS = tuple(map(get_integer_type, (4, 7, 3, 2, 24, 33)))
_EDGE_INTEGERS = (*map(get_integer_type, (0, 0, 1, 1, 2, 4, 4, 7, 24, 33, 65, 128, 1024)), INDEX, INDEX)
_EDGE_FLOATS = tuple(map(get_float_type, ("f8E4M3FN", "f8E5M2", "f8E4M3FNUZ", "f8E5M2FNUZ", "f80", "f128", "tf32")))
_CONTAINERS = {"vector": "vector", "tensor": "tensor", "linalg": "tensor", "tosa": "tensor"}


@dataclass(slots=True)
class SwarmConfig:
    dialects: tuple[str, ...]
    integers: tuple[IntegerType, ...]
    floats: tuple[FloatType, ...]
    elements: tuple[IntegerType | FloatType, ...]
    extents: tuple[int, ...]  # Only a few, so that shapes and trip counts often match.
    containers: tuple[str, ...]  # Operand kinds of elementwise ops: "" for scalars, "vector" or "tensor".
    uses_memrefs: bool  # Ops that accept both memrefs and tensors get memrefs.
    # Probabilities of the following events.
    constant_rate: float  # A new operand is a constant, not an argument.
    reuse_rate: float  # An operand is an existing value.
    edge_case_rate: float  # A size, step or index is an edge case.
    opaque_rate: float  # A size, step or index is an opaque constant, produced by a fold or a call.
    dynamic_rate: float  # An extent is `?`.
    edge_type_rate: float  # A type is 0-d, empty, huge, scalable, or has a layout or a memory space.


def draw_swarm_config(choices: Choices, dialects: tuple[str, ...], safe: bool) -> SwarmConfig:
    pick, draw = choices.pick, choices.draw
    integers = [pick(_INTEGERS) for _ in range(1 + draw(2))]
    floats = [pick(_FLOATS)]
    type_variant = draw(10)
    if type_variant >= 8:
        integers[0] = pick(_IRREGULAR_INTEGERS if safe else _EDGE_INTEGERS)
    elif type_variant == 7 and not safe:
        floats[0] = pick(_EDGE_FLOATS)
    elements: list[IntegerType | FloatType] = []
    mix = draw(5)
    elements += integers if mix != 3 else ()
    elements += floats if mix >= 3 or (mix == 2 and not safe) else ()
    containers = [_CONTAINERS[dialect] for dialect in dialects if dialect in _CONTAINERS]
    return SwarmConfig(
        dialects,
        tuple(integers),
        tuple(floats),
        tuple(elements),
        extents=(pick((4, 2, 3, 4, 5, 6)), pick((2, 1, 3, 4))) if safe else (pick((4, 2, 8, 16)), pick((2, 1, 3, 7))),
        containers=("", *containers) if draw(4) < 3 else pick((("vector",), ("tensor",), ("", "vector", "tensor"))),
        uses_memrefs="memref" in dialects or "affine" in dialects or draw(4) == 3,
        constant_rate=pick((0.3, 0.1, 0.3, 0.6, 0.95)),
        reuse_rate=pick((0.85, 0.85, 0.7, 0.4)),
        edge_case_rate=0 if safe else pick((0.1, 0, 0.1, 0.25, 0.5)),
        opaque_rate=pick((0, 0, 0.15) if safe else (0, 0.2, 0.6)),
        dynamic_rate=0 if safe else pick((0, 0, 0.2, 0.6)),
        edge_type_rate=0 if safe else pick((0, 0, 0.1, 0.3)),
    )
