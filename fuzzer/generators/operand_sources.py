"""Sources of new operands: arguments, constants, allocations, globals and opaque constants."""

from fuzzer.dialects.declare.shape import require_shaped
from fuzzer.generators import edges
from fuzzer.generators.base_builder import BaseBuilder
from fuzzer.generators.loop_nests import build_loop_nest
from fuzzer.ir import affine
from fuzzer.ir.attributes import UNIT, Attribute, IntAttr, OpaqueAttr, StringAttr, SymbolRef
from fuzzer.ir.core import Value
from fuzzer.ir.types import I1, INDEX, FloatType, IntegerType, ShapedType, Type, get_memref_type, get_tensor_type


def has_literals(type: Type) -> bool:
    if isinstance(type, ShapedType):
        is_static = type.kind != "memref" and type.ranked and None not in type.shape and not type.extra
        return is_static and not isinstance(type.element, ShapedType) and has_literals(type.element)
    return isinstance(type, FloatType) or (isinstance(type, IntegerType) and not type.signedness)


def create_value(b: BaseBuilder, type: Type) -> Value:
    if type == INDEX and not b.safe and b.draw(4) == 3 and (extent := emit_dim(b)):
        return extent
    kind = type.kind if isinstance(type, ShapedType) else ""
    if not b.draw_bool(b.config.constant_rate):
        return _create_opaque_vector(b, type) if b.safe and kind == "vector" else b.argument(type)
    if has_literals(type):
        value = b.emit_literal(draw_initializer(b, type), type)
        b.scope.values.append(value)
        return value
    if not isinstance(type, ShapedType) or not type.ranked or type.extra or kind == "vector":
        return b.argument(type)
    if kind == "tensor":
        if b.safe and not has_literals(type.element):  # An empty tensor would be uninitialized.
            return b.argument(type)
        return b.emit("tensor.empty", b.pick_sizes(type), type)
    with b.enter_prologue():
        if None not in type.shape and has_literals(get_tensor_type((), type.element)) and b.draw(4) == 3:
            return create_global(b, type, constant=not b.safe and b.draw_bool(0.6))
        return allocate_buffer(b, type, stack=b.draw(2) == 1)


def emit_dim(b: BaseBuilder) -> Value | None:
    """Emit a `dim` op on an existing tensor or memref, as real programs do for most bounds and sizes."""
    source = b.pick_recent(b.find_values("tensor int", "tensor float", "memref int", "memref float"))
    if source is None or not (type := require_shaped(source)).rank:
        return None
    return b.emit(f"{type.kind}.dim", (source, b.constant(b.draw(type.rank))), INDEX)


def draw_initializer(b: BaseBuilder, type: Type) -> Attribute:
    if isinstance(type, ShapedType) and type.kind == "tensor" and b.draw_bool(b.config.edge_type_rate / 2):
        return OpaqueAttr("dense_resource<__elided__>", type)
    return edges.draw_attribute(b.choices, type)


def _create_opaque_vector(b: BaseBuilder, type: Type) -> Value:
    """A safe program has no vector argument, since a runner cannot pass one."""
    assert isinstance(type, ShapedType)
    if not type.rank:
        return b.emit("vector.broadcast", [b.argument(type.element)], type)
    lanes = b.emit_literal(edges.draw_dense(b.choices, type), type)
    broadcast = b.emit("vector.broadcast", [b.value(type.element)], type)
    return b.emit("arith.addf" if isinstance(type.element, FloatType) else "arith.xori", (broadcast, lanes), type)


def allocate_buffer(b: BaseBuilder, type: ShapedType, *, stack: bool = False) -> Value:
    """In safe mode, every element is initialized."""
    name = "memref.alloca" if stack and b.scope.takes_arguments else "memref.alloc"
    op = b.grouped(name, (b.pick_sizes(type), ()), (type,))
    buffer = op.result
    if b.draw_bool(b.config.edge_type_rate):
        op.props["alignment"] = IntAttr(b.pick((64, 1, 1 << 32)))
    if b.safe:
        b.local_buffers.add(buffer)
        value = b.value(type.element)
        with build_loop_nest(b, type.shape) as access:
            access.store(b, value, buffer)
    return buffer


def create_global(b: BaseBuilder, type: ShapedType, *, constant: bool) -> Value:
    """In safe mode, a constant global is unavailable to other rules, which might write to it."""
    name = b.create_name("global")
    op = b.declare_op("memref.global", sym_name=StringAttr(name), sym_visibility=StringAttr("private"), type=type)
    if b.safe or b.draw(8) < 7:
        op.props["initial_value"] = draw_initializer(b, get_tensor_type(type.shape, type.element))
    elif b.draw(2):
        op.props["initial_value"] = UNIT
    if constant:
        op.props["constant"] = UNIT
    buffer = b.emit("memref.get_global", (), type, name=SymbolRef(name))
    if b.safe and constant:
        return b.hide_value(buffer)
    b.local_buffers.add(buffer)
    return buffer


def create_table(b: BaseBuilder) -> Value:
    with b.enter_prologue():
        return create_global(b, get_memref_type(b.draw_shape(static=True), b.draw_element()), constant=True)


def emit_opaque_constant(b: BaseBuilder, number: int, type: Type) -> Value:
    """Emit `number` so that it is known only after folding, constant propagation or inlining."""
    variant = b.draw(6)
    if variant >= 4:
        name = b.create_name("number")
        with b.enter_isolated() as entry:
            b.op("func.return", [b.constant(number, type)])
        b.define_function(name, entry, (), (type,))
        value = b.emit("func.call", (), type, callee=SymbolRef(name))
    elif variant == 3 and type == INDEX and abs(number) < 1 << 32:
        decrement = affine.AffineMap(0, 1, (affine.Binary("+", affine.Sym(0), -1),))
        value = b.emit("affine.apply", [b.constant(number + 1)], type, map=decrement)
    elif variant == 2:
        value = b.emit("arith.select", (b.constant(1, I1), b.constant(number, type), b.constant(1, type)), type)
    elif variant == 1 and number == 0:
        operand = b.value(type)
        value = b.emit("arith.subi", (operand, operand), type)
    else:
        value = b.emit("arith.xori", (b.constant(number ^ 1, type), b.constant(1, type)), type)
    b.ranges[value] = (number, number)
    return b.hide_value(value)
