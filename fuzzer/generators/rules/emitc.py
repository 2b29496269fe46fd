"""C expressions and statements."""

from fuzzer.generators.builder import Builder
from fuzzer.generators.edges import Edge
from fuzzer.generators.forms import Forms
from fuzzer.generators.registry import rule
from fuzzer.ir.types import I1, INDEX

_FORMS = Forms(
    "emitc",
    """
    add sub mul div: $C, $C => $C
    rem bitwise_and bitwise_or bitwise_xor bitwise_left_shift bitwise_right_shift: $W, $W => $W
    unary_minus unary_plus bitwise_not: $C => $C
    logical_and logical_or: $C, $C2 => i1
    logical_not: $C => i1
    cmp: $C, $C => i1; predicate = `0|1|2|3|4|5|6` : i64
    conditional: i1, $C, $C => $C
    cast: `$C2|$POINTER` => $C
    add: $POINTER, #POSITION:i32 => $POINTER
    constant: => $W; value = `0|1` : $W
    constant: => $C; value = #emitc.opaque<"M_PI">
    literal: => $C; value = "x"
    call_opaque: *$C => $C2; callee = "f"; `||template_args = [$W]`
    call_opaque: $C, $POINTER; callee = "g"; args = [1 : index, 0 : index, 0 : i32]
    verbatim: ; value = "#pragma once"
    +variable: => $LVALUE; value = #emitc.opaque<"">
    +variable: => $ARRAY; value = #emitc.opaque<"">
    +subscript: $ARRAY, #POSITION => $LVALUE
    +subscript: $POINTER, #POSITION => $LVALUE
    +dereference: $POINTER => $LVALUE
    """,
    W="`i32|i32|i8|i64|index|ui32|i1`",
    C='`$W|$W|f32|f64|!emitc.opaque<"T">`',
    POINTER="!emitc.ptr<$C>",
    ARRAY="!emitc.array<`4|1|0`x$C>",
    LVALUE="!emitc.lvalue<$C>",
)


@rule(2, each=_FORMS.names)
def generate_op(b: Builder, name: str) -> None:
    _FORMS.build(b, name)


@rule(1, each=_FORMS.new_names, releases="new")
def generate_place(b: Builder, name: str) -> None:
    type = _FORMS.bind_variables(b).expand_type("$C")
    result = b.hide_value(_FORMS.build(b, name, C=type).result)
    if result.type.startswith("!emitc.lvalue"):
        if b.draw(2):
            b.op("emitc.assign", (result, b.value(type)))
        b.emit("emitc.load", (result,), type)


@rule(0.7, each="if for")
def generate_statement(b: Builder, name: str) -> None:
    is_loop = name == "emitc.for"
    operands = [b.index(edge) for edge in (Edge.BOUND, Edge.BOUND, Edge.DIVISOR)] if is_loop else [b.value(I1)]
    with b.region([INDEX] * is_loop) as body:
        b.fill()
        b.op("emitc.yield")
    b.op(name, operands, (), [body] if is_loop else [body, None])
