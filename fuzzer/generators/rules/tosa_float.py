"""TOSA's floating-point ops, its quantized ones, its variables and its control flow."""

from fuzzer.dialects.declare.shape import get_types, require_shaped
from fuzzer.generators import edges
from fuzzer.generators.builder import Builder
from fuzzer.generators.forms import Forms, VariableBindings, format_dims
from fuzzer.generators.registry import rule
from fuzzer.generators.results import finish
from fuzzer.ir.attributes import DenseAttr, StringAttr
from fuzzer.ir.core import Value
from fuzzer.ir.types import I1, I32, INDEX, Shape, Type, get_tensor_type


def make_nonempty(shape: Shape) -> Shape:
    """Replace each zero extent by 1, since TOSA's verifier rejects empty tensors."""
    return tuple(1 if extent == 0 else extent for extent in shape)


def draw_tosa_element(b: Builder) -> Type:
    element = b.draw_element()
    return I32 if element in (INDEX, "i0") else element


def _pick_shape(bindings: VariableBindings) -> str:
    b = bindings.b
    existing = b.pick_recent(b.find_values("tensor float"))
    return format_dims(make_nonempty(require_shaped(existing).shape if existing else b.draw_shape()))


def _draw_broadcast_shape(bindings: VariableBindings) -> str:
    return "".join([f"{bindings.b.pick((extent, extent, 1))}x" for extent in bindings.expand("$SHAPE").split("x")[:-1]])


_FORMS = Forms(
    "tosa",
    """
    exp log: $T => $RESULT
    tanh sigmoid erf sin cos: $T => $RESULT
    rsqrt reciprocal: $T => $RESULT
    ceil floor abs identity: $T => $RESULT
    exp: $T => $T
    log: $T => $T
    reciprocal: $T => $T
    add sub: $T, $BROADCAST => $RESULT
    add: $BROADCAST, $T => $T
    pow: $T, $BROADCAST => $RESULT
    maximum minimum: $T, $BROADCAST => $RESULT
    greater greater_equal equal: $T, $BROADCAST => tensor<$SHAPEi1>
    select: tensor<$SHAPEi1>, $T, $BROADCAST => $RESULT
    cast: $T => tensor<$SHAPE$NUMBER>
    cast: tensor<$SHAPE$NUMBER> => $T
    custom: *$T => $T; operator_name = "op"; domain_name = "domain"; implementation_attrs = ""
    +mul: $T, $BROADCAST, #ZERO:tensor<1xi8> => $RESULT
    +negate: $T, #ZERO:tensor<1x$F>, #ZERO:tensor<1x$F> => $T
    +clamp: $T => $T; min_val = `-1.0|0.0|-0.0` : $F; max_val = `0.0|1.0|6.0` : $F; $NAN
    +const: => tensor<$FIXED$F>; values = $CONTENTS
    +fft2d: $SIGNAL, $SIGNAL => $SIGNAL, $SIGNAL; inverse = $BOOL
    +rfft2d: tensor<$BATCHx$DIMx`1|2`x$F> => tensor<$BATCHx$DIMx?x$F>, tensor<$BATCHx$DIMx?x$F>
    +table: tensor<$SHAPEi8>, tensor<`256|256|?|1`xi8> => tensor<$SHAPEi8>
    +table: tensor<$SHAPEi16>, tensor<`513|513|?`xi16> => tensor<$SHAPEi32>
    +apply_scale: $SCALED, $SCALED, $SHIFT => $SCALED; rounding_mode = $ROUNDING
    +rescale: tensor<$SHAPE$Q>, tensor<1xi32>, tensor<1xi8>, #ZERO:tensor<1x$Q>, #ZERO:tensor<1x$Q2>
        => tensor<$SHAPE$Q2>; scale32 = true; per_channel = false; rounding_mode = $ROUNDING;
        input_unsigned = `false|false|true`; output_unsigned = false
    +rescale: tensor<$Dx$DIMx$Q>, tensor<$DIMxi16>, tensor<$DIMxi8>, #ZERO:tensor<1x$Q>,
        #ZERO:tensor<1x$Q2> => tensor<$Dx$DIMx$Q2>; scale32 = false; per_channel = true; rounding_mode = $ROUNDING;
        input_unsigned = `false|false|true`; output_unsigned = false
    +gather: $TABLE, tensor<$BATCHx$D2xi32> => tensor<$BATCHx$D2x$Dx$NUMBER>
    +scatter: $TABLE, tensor<$BATCHx$COUNTxi32>, tensor<$BATCHx$COUNTx$Dx$NUMBER> => $TABLE
    +matmul: tensor<$BATCHx$Dx$D2x$F>, tensor<$BATCHx$D2x$D3x$F>, #ZERO:tensor<1x$F>, #ZERO:tensor<1x$F>
        => tensor<$BATCHx$Dx$D3x$F>
    +matmul: tensor<$BATCHx$Dx$D2xi8>, tensor<$BATCHx$D2x$D3xi8>, tensor<1xi8>, tensor<1xi8>
        => tensor<$BATCHx$Dx$D3xi32>
    """,
    SHAPE=_pick_shape,
    NARROW=_draw_broadcast_shape,
    NUMBER=lambda v: draw_tosa_element(v.b),
    T="tensor<$SHAPE$F>",
    BROADCAST="tensor<$NARROW$F>",
    RESULT=lambda v: "tensor<*x$F>" if v.b.draw_bool(v.b.config.edge_type_rate) else "$T",
    D=lambda v: format_dims(make_nonempty(v.b.draw_shape(1)))[:-1],
    BATCH="`1|1|2|?`",
    DIM="`4|1|2|8`",
    COUNT="`1|1|?`",
    SIGNAL="tensor<$BATCHx$DIMx$DIM2x$F>",
    TABLE="tensor<$BATCHx$DIMx$Dx$NUMBER>",
    FIXED=lambda v: format_dims(make_nonempty(v.b.draw_shape(static=True))),
    CONTENTS=lambda v: edges.draw_attribute(v.b.choices, v.expand_type("tensor<$FIXED$F>")),
    NAN="`||nan_mode = #tosa.nan_mode<IGNORE>`",
    Q="`i8|i8|i16|i32`",
    PREFIX="`||vector<4x|tensor<?x`",
    SCALED=lambda v: "$PREFIXi32>" if v.expand("$PREFIX") else "i32",
    SHIFT=lambda v: "$PREFIXi8>" if v.expand("$PREFIX") else "i8",
    ROUNDING="#tosa.rounding_mode<`SINGLE_ROUND|DOUBLE_ROUND|INEXACT_ROUND`>",
)
_OLD_FORMS = _FORMS.replace_table(
    """
    mul: $T, $BROADCAST => $RESULT; shift = 0 : i8
    negate: $T => $T
    clamp: tensor<$SHAPEf32> => tensor<$SHAPEf32>; min_int = 0 : i64; max_int = $DIVISOR : i64;
        min_fp = 0.0 : f32; max_fp = `6.0|-1.0` : f32
    fft2d: $SIGNAL, $SIGNAL => $SIGNAL, $SIGNAL; inverse = $BOOL
    rfft2d: $SIGNAL => $SIGNAL, $SIGNAL
    table: tensor<$SHAPE$Q>, tensor<$Dx$Q> => tensor<$SHAPE$Q2>
    rescale: tensor<$SHAPE$Q> => tensor<$SHAPE$Q2>; input_zp = 0 : i32; output_zp = `0|-128` : i32;
        multiplier = array<i32`: 1073741824|: 0|: 1, 2|`>; shift = array<i8`: 30|: 0|: 64|: 1, 2|`>;
        scale32 = $BOOL; double_round = $BOOL2; per_channel = $BOOL3
    gather: $TABLE, tensor<$BATCHx$D2xi32> => tensor<$BATCHx$D2x$Dx$NUMBER>
    scatter: $TABLE, tensor<$BATCHx$COUNTxi32>, tensor<$BATCHx$COUNTx$Dx$NUMBER> => $TABLE
    matmul: tensor<$BATCHx$Dx$D2x$F>, tensor<$BATCHx$D2x$D3x$F> => tensor<$BATCHx$Dx$D3x$F>
    fully_connected: tensor<$Dx$D2x$F>, tensor<$DIMx$D2x$F>, tensor<$DIMx$F> => tensor<$Dx$DIMx$F>
    """
)


@rule(3, each=_FORMS.names)
@rule(4, each=_FORMS.new_names, releases="new")
def generate_real(b: Builder, name: str) -> None:
    _FORMS.build(b, name)


@rule(3, each=_OLD_FORMS.names, releases="old")
def generate_old_real(b: Builder, name: str) -> None:
    _OLD_FORMS.build(b, name)


def pick_tosa_tensor(b: Builder, min_rank: int = 0) -> Value:
    """Pick a tensor that TOSA accepts, whose rank is at least `min_rank`."""
    tensors = [(value, require_shaped(value)) for value in b.find_values("tensor int", "tensor float")]
    candidates = [v for v, t in tensors if t.rank >= min_rank and 0 not in t.shape and t.element not in (INDEX, "i0")]
    shape = make_nonempty(b.draw_shape())
    if existing := b.pick_recent(candidates):
        return existing
    shape = shape if len(shape) >= min_rank else make_nonempty(b.draw_shape(min_rank))
    return b.value(get_tensor_type(shape, draw_tosa_element(b)))


@rule(0.7, releases="new")
def generate_cond_if(b: Builder) -> None:
    inputs = [pick_tosa_tensor(b) for _ in range(b.draw(3))]
    types = [pick_tosa_tensor(b).type for _ in range(b.draw(3))]
    condition, branches = b.value(get_tensor_type(b.pick(((), (), (1,), (1, 1))), I1)), []
    for _ in range(2):
        with b.region(get_types(inputs)) as branch:
            b.fill(2)
            finish(b, "tosa.yield", types)
        branches.append(branch)
    b.op("tosa.cond_if", (condition, *inputs), types, branches)


@rule(0.7)
def generate_while_loop(b: Builder) -> None:
    carried = [pick_tosa_tensor(b) for _ in range(b.draw(3))]
    with b.region(get_types(carried)) as condition:
        b.fill(1)
        finish(b, "tosa.yield", (get_tensor_type(b.pick(((), (), (1,))), I1),))
    with b.region(get_types(carried)) as body:
        b.fill(2)
        finish(b, "tosa.yield", get_types(carried))
    b.op("tosa.while_loop", carried, get_types(carried), [condition, body])


@rule(0.4, releases="new")
def generate_variable(b: Builder) -> None:
    type, name = (
        get_tensor_type(make_nonempty(b.draw_shape()), draw_tosa_element(b)),
        StringAttr(b.create_name("variable")),
    )
    shape = DenseAttr.from_values([extent or -1 for extent in type.shape], get_tensor_type((type.rank,), INDEX))
    op = b.declare_op("tosa.variable", sym_name=name, var_shape=shape, type=type.element)
    if type.size and b.draw(2):
        op.props["initial_value"] = edges.draw_attribute(b.choices, type)
    if b.draw(2):
        b.op("tosa.variable_write", (b.value(type),), name=name)
    b.emit("tosa.variable_read", (), type, name=name)
