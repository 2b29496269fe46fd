"""OpenMP constructs, which contain ops of any dialect."""

from fuzzer.generators.builder import Builder
from fuzzer.generators.edges import Edge
from fuzzer.generators.forms import Forms
from fuzzer.generators.loop_nests import enter_loop
from fuzzer.generators.registry import rule
from fuzzer.generators.results import finish
from fuzzer.ir.core import Block
from fuzzer.ir.types import INDEX, get_memref_type

# The number of operand groups of each op.
_CONSTRUCTS = {"parallel": 6, "single": 4, "task": 9, "taskgroup": 3, "master": 0, "critical": 0}
_WRAPPERS = {"wsloop": 7, "simd": 7, "distribute": 4}
_FORMS = Forms(
    "omp",
    """
    barrier taskyield:
    flush: *memref<$S$E>
    atomic.write: memref<$E>, $E
    threadprivate: memref<$S$E> => memref<$S$E>
    """,
)


def _emit_region_op(b: Builder, name: str, group_count: int, body: Block) -> None:
    if group_count:
        b.grouped(name, [()] * group_count, (), [body])
    else:
        b.op(name, (), (), [body])


@rule(0.4, each=_FORMS.names)
def generate_op(b: Builder, name: str) -> None:
    _FORMS.build(b, name)


@rule(1, each=" ".join(_CONSTRUCTS), releases="new")
def generate_construct(b: Builder, name: str) -> None:
    with b.region(branches=True) as body:
        b.fill()
        b.op("omp.terminator")
    _emit_region_op(b, name, _CONSTRUCTS[name.removeprefix("omp.")], body)


@rule(0.6, each=" ".join(_WRAPPERS), releases="new")
def generate_loop(b: Builder, name: str) -> None:
    depth = b.draw_int(1, 2)
    bounds = [b.index(edge) for edge in (Edge.BOUND, Edge.BOUND, Edge.DIVISOR) for _ in range(depth)]
    with b.region() as wrapper:
        with b.region([INDEX] * depth) as body:
            enter_loop(b, body.args[-1], (0, 7))
            b.fill()
            b.op("omp.yield")
        b.op("omp.loop_nest", bounds, (), [body])
    _emit_region_op(b, name, _WRAPPERS[name.removeprefix("omp.")], wrapper)


@rule(0.2)
def generate_atomic_update(b: Builder) -> None:
    buffer = b.value(get_memref_type((), element := b.draw_element()))
    with b.region((element,), scalar=True) as body:
        b.fill(2)
        finish(b, "omp.yield", (element,))
    b.op("omp.atomic.update", (buffer,), (), [body])
