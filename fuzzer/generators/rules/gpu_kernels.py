"""Launches and kernels, which contain ops of any dialect."""

from collections.abc import Iterator
from contextlib import contextmanager

from fuzzer.dialects.declare.shape import get_types
from fuzzer.generators import edges
from fuzzer.generators.builder import Builder
from fuzzer.generators.edges import Edge
from fuzzer.generators.loop_nests import enter_loop
from fuzzer.generators.registry import rule
from fuzzer.generators.results import pick_returns
from fuzzer.generators.rules.spirv import declare_environment
from fuzzer.generators.version_variants import versioned_rule
from fuzzer.ir.attributes import UNIT, ArrayAttr, IntArray, IntAttr, OpaqueAttr, StringAttr, SymbolRef
from fuzzer.ir.core import Module, Operation, Value
from fuzzer.ir.types import I32, INDEX, Type, get_function_type, get_memref_type

_TOKEN = Type("!gpu.async.token")
_WORKGROUP, _PRIVATE = "#gpu.address_space<workgroup>", "#gpu.address_space<private>"
_TARGETS = ('#nvvm.target<chip = "sm_80">', '#rocdl.target<chip = "gfx942">')


def _pick_launch_sizes(b: Builder) -> list[list[Value]]:
    """Pick the three grid sizes and the three block sizes."""
    return [[b.index(Edge.DIVISOR) if b.draw(2) else b.constant(1)] for _ in range(6)]


def _draw_attributions(b: Builder, space: str) -> list[Type]:
    return [
        get_memref_type(b.draw_shape(static=not b.odd()), b.draw_element(), space)
        for _ in range(b.pick((0, 0, 0, 1, 2)))
    ]


def _store_unused_values(b: Builder) -> None:
    """A kernel has no results, so a value that is not stored would be erased as dead before any lowering."""
    for value in b.locals[b.locals_start :]:
        if value not in b.used and not value.type.startswith(("!", "tensor", "memref", "none", "tuple")):
            b.op("memref.store", (value, b.value(get_memref_type((), value.type))))


@contextmanager
def build_launch(b: Builder) -> Iterator[None]:
    sizes, shared = _pick_launch_sizes(b), _draw_attributions(b, _WORKGROUP)
    is_async = b.draw(4) == 3
    with b.region((*[INDEX] * 12, *shared, *_draw_attributions(b, _PRIVATE)), branches=True) as body:
        enter_loop(b, body.args[3], (0, 7))
        yield
        _store_unused_values(b)
        b.op("gpu.terminator")
    groups = (b.get_values([_TOKEN] * b.draw(2) * is_async), *sizes, (), (), (), b.get_values([I32] * b.odd()))
    op = b.grouped("gpu.launch", groups, [_TOKEN] * is_async, [body])
    op.attrs["workgroup_attributions"] = IntAttr(len(shared))


@contextmanager
def build_kernel(b: Builder, old: bool) -> Iterator[None]:
    """Build a function in its own `gpu.module`: a kernel that is launched at the insertion point, or a non-kernel."""
    host, module, name = b.module, b.create_name("kernels"), b.create_name("kernel")
    b.module = device = Module()  # Functions and globals that the body declares must be in the same module.
    device.props["sym_name"] = StringAttr(module)
    is_kernel = b.draw(3) < 2
    with b.enter_isolated() as entry:
        yield
        if is_kernel:
            _store_unused_values(b)
        results = [] if is_kernel else pick_returns(b)
        b.op("gpu.return", results)
    inputs = get_types(entry.args)
    op = b.declare_op("gpu.func", function_type=get_function_type(tuple(inputs), tuple(get_types(results))))
    assert entry.parent
    op.add_region(entry.parent)
    shared = _draw_attributions(b, _WORKGROUP)
    for type in (*shared, *_draw_attributions(b, _PRIVATE)):
        entry.add_arg(type)
    op.attrs.update(sym_name=StringAttr(name), workgroup_attributions=IntAttr(len(shared)))
    if old:
        b.declare_op("gpu.module_end")
    b.module = host
    module_op = b.declare_op("gpu.module")
    module_op.attrs["sym_name"] = StringAttr(module)
    module_op.add_region(device.regions[0])
    if b.draw(4) == 3:
        module_op.props["targets"] = ArrayAttr((OpaqueAttr(b.pick(_TARGETS)),))
    host.attrs["gpu.container_module"] = UNIT
    if is_kernel:
        op.attrs["gpu.kernel"] = UNIT
        _add_launch_attributes(b, op)
        is_async = b.draw(4) == 3
        groups = (b.get_values([_TOKEN] * is_async), *_pick_launch_sizes(b), (), (), (), (), b.get_values(inputs), ())
        b.grouped("gpu.launch_func", groups, [_TOKEN] * is_async, kernel=SymbolRef(module, (name,)))


def _add_launch_attributes(b: Builder, op: Operation) -> None:
    block = IntArray(tuple(edges.wrap_integer(b.draw_number(Edge.EXTENT), 32) for _ in range(3)), I32)
    if b.draw(2):
        op.props[b.pick(("known_block_size", "known_grid_size"))] = block
    if b.draw(4) < 3:
        op.attrs["spirv.entry_point_abi"] = OpaqueAttr(f"#spirv.entry_point_abi<workgroup_size = {[*block.values]}>")
    if b.draw(2):
        declare_environment(b)


def _is_on_device(b: Builder) -> bool:
    return "sym_name" in b.module.props


@contextmanager
def enter_device_code(b: Builder, old: bool = False) -> Iterator[None]:
    """Usually build inside a new launch or kernel, unless the insertion point is already in a kernel."""
    variant = 0 if _is_on_device(b) else b.draw(8)
    if variant == 0:
        yield
    else:
        with build_launch(b) if variant < 3 else build_kernel(b, old):
            yield
            if b.draw(2):
                b.fill()


@rule(1)
def generate_anything_launched(b: Builder) -> None:
    with build_launch(b):
        b.fill()


@versioned_rule(1.5)
def generate_anything_in_a_kernel(b: Builder, old: bool) -> None:
    if not _is_on_device(b):
        with build_kernel(b, old):
            b.fill(4)
