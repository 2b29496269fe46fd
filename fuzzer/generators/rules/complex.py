"""Complex numbers."""

from fuzzer.generators import edges
from fuzzer.generators.builder import Builder
from fuzzer.generators.forms import Forms, VariableBindings
from fuzzer.generators.registry import rule
from fuzzer.ir.attributes import DenseAttr
from fuzzer.ir.types import FloatType, get_complex_type, get_integer_type, get_tensor_type

_FORMS = Forms(
    "complex",
    """
    add sub: $C, $C => $C; $FAST
    mul div: $C, $C => $C; $FAST
    pow atan2: $C, $C => $C; $FAST
    neg conj sign: $C => $C; $FAST
    exp log expm1 log1p: $C => $C; $FAST
    sqrt rsqrt sin cos tan tanh: $C => $C; $FAST
    abs angle: $C => $F; $FAST
    re im: $C => $F
    eq neq: $C, $C => i1
    create: $F, $F => $C
    constant: => $C; value = [$NUMBER, $NUMBER2]
    bitcast: $C => $BITS
    bitcast: $BITS => $C
    +powi: $C, #BOUND:$INT => $C
    """,
    C="complex<$F>",
    BITS=lambda v: get_integer_type(2 * _get_part_type(v).width),
    NUMBER=lambda v: edges.draw_attribute(v.b.choices, _get_part_type(v)),
    FAST=lambda v: "fastmath = #arith.fastmath<`fast|nnan,ninf|contract`>" if v.b.odd() else "",
)


def _get_part_type(bindings: VariableBindings) -> FloatType:
    part = bindings.expand_type("$F")
    assert isinstance(part, FloatType)
    return part


@rule(3, each=_FORMS.names)
@rule(0.2, each=_FORMS.new_names, releases="new")
def generate_op(b: Builder, name: str) -> None:
    _FORMS.build(b, name)


@rule(0.5)
def generate_element_of_constant(b: Builder) -> None:
    part = b.draw_element("float")
    type = get_tensor_type(b.draw_shape(static=True), get_complex_type(part))
    table = b.emit("arith.constant", (), type, value=DenseAttr("(1.0, -0.0)", type))
    b.emit("tensor.extract", (table, *b.pick_indices(table)), type.element)
