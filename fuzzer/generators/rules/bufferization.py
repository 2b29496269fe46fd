"""Conversions between tensors and buffers, and deallocation."""

from fuzzer.dialects.declare.shape import require_shaped
from fuzzer.generators.builder import Builder
from fuzzer.generators.forms import Forms
from fuzzer.generators.registry import rule
from fuzzer.ir.types import get_memref_type

_FORMS = Forms(
    "bufferization",
    """
    alloc_tensor: #SIZES / / ?#EXTENT => $T; `||memory_space = 1 : i64|memory_space = "fast"`
    alloc_tensor: / $T / => $T
    clone: $M => $M
    clone: memref<$U$E> => memref<$U$E>
    dealloc: $M / i1 /
    dealloc: $M, $M2 / i1, i1 / $M => i1
    dealloc: $M, $M / i1, i1 / $M2, memref<$U$E> => i1, i1
    dealloc: / / $M => i1
    dealloc_tensor: $T
    materialize_in_destination: $T, $T => $T
    materialize_in_destination: $T, $M; writable; `restrict|`
    to_tensor: $M => $T; `restrict|restrict|restrict|`; `writable|`
    to_tensor: memref<$U$E> => tensor<$U$E>; restrict
    +to_buffer: $T => $M; `|read_only`
    +to_buffer: tensor<$U$E> => memref<$U$E>
    """,
    T="tensor<$S$E>",
    M=lambda v: f"memref<$S$E{v.b.pick((', 1', ', $STRIDED')) if v.b.odd() else ''}>",
    STRIDED=lambda v: f"strided<[{', '.join('?' * v.expand('$S').count('x'))}], offset: ?>",
)


@rule(4, each=_FORMS.names)
@rule(1, each=_FORMS.new_names, releases="new")
def generate_op(b: Builder, name: str) -> None:
    _FORMS.build(b, name)


@rule(releases="old")
def generate_to_memref(b: Builder) -> None:
    source = b.shaped("tensor")
    b.emit(
        "bufferization.to_memref",
        (source,),
        get_memref_type(require_shaped(source).shape, require_shaped(source).element),
    )
