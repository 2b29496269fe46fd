"""Named structured ops, and generic ops that are equivalent or almost equivalent to one."""

from dataclasses import dataclass

from fuzzer.dialects.declare.shape import require_shaped
from fuzzer.dialects.linalg_named import NAMED_OPS, build_implied_block, build_implied_maps
from fuzzer.generators.builder import Builder
from fuzzer.generators.registry import rule
from fuzzer.generators.rules.linalg import draw_kind, draw_operand_type, emit_generic, emit_named, pick_destination
from fuzzer.ir.affine import AffineMap, make_identity_map
from fuzzer.ir.attributes import ArrayAttr, Attribute, DenseAttr, OpaqueAttr
from fuzzer.ir.core import Block, Region, Value
from fuzzer.ir.types import F16, F32, I1, I8, I32, I64, INDEX, Type, get_element_type, get_tensor_type

_NEW_RELEASE_OPS = ("conv_2d_nhwgc_gfhwc", "conv_2d_nhwgc_gfhwc_q", "conv_2d_nchw_fchw_q")
_ANY_ELEMENT = ("copy", "fill", "add", "sub", "mul", "div", "max", "min", "square", "select")
_WITH_MAPS = ("matmul", "batch_matmul", "batch_reduce_matmul")
_ELEMENTWISE = [name for name, form in NAMED_OPS.items() if not form.loops]
_WINDOWED = [
    name for name, form in NAMED_OPS.items() if not form.loops.islower() and form.loops and name not in _NEW_RELEASE_OPS
]
_CONTRACTIONS = [name for name, form in NAMED_OPS.items() if form.loops.islower()]
_UNSIGNED = OpaqueAttr("#linalg.type_fn<cast_unsigned>")
_SIMILAR = (("addi", "subi", "muli", "andi", "ori", "maxsi", "minui"), ("addf", "subf", "mulf", "maximumf"))


@dataclass(slots=True)
class _OpParts:
    inputs: list[Value]
    output: Value
    maps: list[AffineMap]
    props: dict[str, Attribute]


def _draw_output_element(b: Builder, name: str) -> Type:
    body = NAMED_OPS[name].body
    if body == "quantized" or "unsigned" in body:
        element: Type = b.draw_element("int")
    else:
        element = b.draw_element("" if NAMED_OPS[name].loops or name in _ANY_ELEMENT else "float")
    unsupported = element == "i0" or (element == I1 and body not in ("contract", "copy", "add", "mul"))
    return I32 if unsupported else element


def _draw_input_element(b: Builder, element: Type) -> Type:
    """Return `element`, or sometimes a narrower type, for an op that casts its inputs."""
    return {I32: I8, I64: I32, F32: F16}.get(element, element) if b.draw(4) == 3 else element


def _draw_elementwise_parts(b: Builder, name: str) -> _OpParts:
    element = _draw_output_element(b, name)
    reuse_shape, kind = b.draw(2), draw_kind(b)
    type = (
        require_shaped(b.shaped(kind)).with_element(element) if reuse_shape else b.draw_shaped_type(kind, None, element)
    )
    if name == "fill":
        inputs = [b.value(element)]
    elif name == "copy":
        inputs = [b.value(type.with_element(_draw_input_element(b, element)))]
    else:
        inputs = b.get_values(
            [type.with_element(I1)] * (name == "select") + [type] * min(NAMED_OPS[name].input_count, 2)
        )
    if b.safe and name.startswith("div") and element[0] == "i":
        scalar = b.constant(1 if element == "i2" else 3, element)
        divisor = emit_named(b, "linalg.fill", [scalar], pick_destination(b, type, inputs, read=False))
        inputs[1] = divisor.result if divisor.results else divisor.operands[1]
    identity = make_identity_map(type.rank)
    maps = [AffineMap(type.rank, 0, ())] if name == "fill" else [identity] * len(inputs)
    return _OpParts(inputs, pick_destination(b, type, inputs, read=False), [*maps, identity], {})


def _draw_loop_parts(b: Builder, name: str) -> _OpParts:
    """For a contraction, a convolution or a pooling op."""
    form, kind, element = NAMED_OPS[name], draw_kind(b), _draw_output_element(b, name)
    window_rank = sum(letter.isupper() for letter in form.loops)
    props: dict[str, Attribute] = {}
    factors: list[tuple[int, ...]] = [(), ()]
    if window_rank and form.subscripts[0] == "n":
        for index, prop in enumerate(("strides", "dilations")):
            factors[index] = tuple(b.pick((3, 1 << 20) if b.odd() else (1, 1, 1, 2)) for _ in range(window_rank))
            props[prop] = DenseAttr.from_values([*factors[index]], get_tensor_type((window_rank,), I64))
    maps = [*build_implied_maps(form, *factors)]
    extents = [1] * len(form.loops)
    capacity = max(24 // b.trip_count, 4) if b.safe else 1 << 12
    for loop in b.choices.shuffle(range(len(extents))):
        extents[loop] = min(b.draw_extent() if not window_rank or b.draw(3) else 1, capacity)
        capacity //= extents[loop]
    if not window_rank and b.odd():
        extents[b.draw(len(extents))] = 0
    input_element = _draw_input_element(b, element)
    types = [draw_operand_type(b, kind, map, tuple(extents), input_element) for map in maps[:2]]
    inputs = b.get_values([*types, *[I32] * (form.input_count - 2)])
    output = pick_destination(b, draw_operand_type(b, kind, maps[-1], tuple(extents), element), inputs, read=True)
    if name in _WITH_MAPS:
        props["indexing_maps"] = ArrayAttr(tuple(maps))
    if name == "matmul" and input_element != element and b.draw(2):
        props["cast"] = _UNSIGNED
    return _OpParts(inputs, output, maps, props)


def _draw_parts(b: Builder, name: str) -> _OpParts:
    return _draw_loop_parts(b, name) if NAMED_OPS[name].loops else _draw_elementwise_parts(b, name)


def _build_named(b: Builder, name: str) -> None:
    parts = _draw_parts(b, name.removeprefix("linalg."))
    emit_named(b, name, parts.inputs, parts.output, **parts.props)


@rule(2.5, safe=True, each="fill copy")
def generate_movement(b: Builder, name: str) -> None:
    _build_named(b, name)


@rule(2.5, safe=True, each=" ".join(name for name in _ELEMENTWISE if name not in ("fill", "copy")))
def generate_function(b: Builder, name: str) -> None:
    _build_named(b, name)


@rule(1.5, safe=True)
def generate_matmul(b: Builder) -> None:
    _build_named(b, "linalg.matmul")


@rule(2, safe=True, each=" ".join(name for name in _CONTRACTIONS if name != "matmul"))
def generate_product(b: Builder, name: str) -> None:
    _build_named(b, name)


@rule(3, safe=True, each=" ".join(_WINDOWED))
def generate_window(b: Builder, name: str) -> None:
    _build_named(b, name)


@rule(0.2, safe=True, releases="new", each=" ".join(_NEW_RELEASE_OPS))
def generate_recent_window(b: Builder, name: str) -> None:
    _build_named(b, name)


def _transpose_input(b: Builder, parts: _OpParts) -> None:
    index = b.draw(min(len(parts.inputs), 2))
    map, value = parts.maps[index], parts.inputs[index]
    if len(map.results) >= 2:
        type = require_shaped(value)
        parts.maps[index] = AffineMap(map.dims, 0, (*map.results[:-2], *map.results[:-3:-1]))
        parts.inputs[index] = b.get_unaliased(type.with_shape((*type.shape[:-2], *type.shape[:-3:-1])), [parts.output])


@rule(1, safe=True, releases="new", each="contract matmul batch_matmul")
def generate_with_maps(b: Builder, name: str) -> None:
    op = name.removeprefix("linalg.")
    parts = _draw_loop_parts(b, b.pick(("matmul", "matvec", "batch_matmul", "dot")) if op == "contract" else op)
    # A release whose matmul has no indexing maps would ignore them, and report no error if the inputs are square.
    if op == "contract" or all(len(set(require_shaped(value).shape[-2:])) == 2 for value in parts.inputs):
        _transpose_input(b, parts)
    emit_named(b, name, parts.inputs, parts.output, **{**parts.props, "indexing_maps": ArrayAttr(tuple(parts.maps))})


@rule(0.8, safe=True, releases="new")
def generate_elementwise(b: Builder) -> None:
    name = b.pick(("add", "sub", "mul", "max", "min", "exp", "abs", "negf", "select", "square"))
    parts = _draw_elementwise_parts(b, name)
    _transpose_input(b, parts)
    kind = OpaqueAttr(f"#linalg.elementwise_kind<{name}{'_signed' * (name in ('max', 'min'))}>")
    maps = ArrayAttr(tuple(parts.maps))
    emit_named(b, "linalg.elementwise", parts.inputs, parts.output, kind=kind, indexing_maps=maps)


def _mutate_body(b: Builder, body: Block, *, reduces: bool) -> None:
    """Make one small change. In safe mode, a reduction remains independent of the order of its elements."""
    *ops, terminator = body.ops
    if reduces and b.safe:
        ops = [op for op in ops if body.args[-1] not in op.operands]
    similar = [(op, names) for op in ops for names in _SIMILAR if op.name.removeprefix("arith.") in names]
    if not similar:
        if not reduces and not b.safe:
            terminator.operands = [body.args[-1]]
        return
    op, names = b.pick(similar)
    variant = b.draw(4)
    if variant == 0:
        op.operands.reverse()
    elif variant == 1:
        op.name = f"arith.{b.pick(names)}"
    elif variant == 2:
        op.operands[0] = op.operands[1]
    elif not (reduces and b.safe):
        terminator.operands = [b.pick([value for value in op.operands if value.type == body.args[-1].type])]


@rule(4, safe=True)
def generate_near_miss(b: Builder) -> None:
    common = ("matmul", "matmul", "batch_matmul", "copy", "fill", "add", "sub", "mul", "div", "exp", "matvec")
    name = b.pick(common if b.draw(3) < 2 else b.pick((_WINDOWED, _CONTRACTIONS, _ELEMENTWISE)))
    parts = _draw_parts(b, name)
    if b.draw(4) == 3 and not (b.safe and name.startswith("div")):
        _transpose_input(b, parts)
    elements = [get_element_type(value.type) for value in (*parts.inputs, parts.output)]
    body = Region().append(
        build_implied_block(NAMED_OPS[name].body, elements, INDEX not in elements and b.draw(4) == 3)
    )
    if b.draw(4):
        _mutate_body(b, body, reduces=bool(NAMED_OPS[name].loops))
    emit_generic(b, parts.inputs, [parts.output], parts.maps, body)
