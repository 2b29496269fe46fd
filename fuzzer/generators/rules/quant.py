"""Quantized types, and the casts to and from them."""

from fuzzer.generators import edges
from fuzzer.generators.builder import Builder
from fuzzer.generators.forms import Forms
from fuzzer.generators.registry import rule
from fuzzer.ir.attributes import IntAttr
from fuzzer.ir.types import F32, I32

_FORMS = Forms(
    "quant",
    """
    qcast: $REAL => $Q
    dcast: $Q => $REAL
    scast: $Q => $STORED
    scast: $STORED => $Q
    qcast: tensor<$Dx2x$F> => $AXIAL
    dcast: $AXIAL => tensor<$Dx2x$F>
    """,
    PREFIX="`|tensor<$U|tensor<$U`",
    SUFFIX=lambda v: ">" * bool(v.expand("$PREFIX")),
    BITS="`8|8|4|16|32|2`",
    STORAGE="`i|i|u`$BITS`||<0:1>`",
    SCALE="`1.0|0.5|0.125|2.0:1|3.0:-1|1.0:127`",
    REAL="$PREFIX$F$SUFFIX",
    STORED="$PREFIXi$BITS$SUFFIX",
    Q="$PREFIX!quant.uniform<$STORAGE:$F, $SCALE>$SUFFIX",
    AXIAL="tensor<$Dx2x!quant.uniform<$STORAGE:$F:1, {$SCALE, $SCALE2}>>",
    BLOCKED="tensor<2x4x!quant.uniform<$STORAGE:$F:`{0:1, 1:4}|{0:1}`, {{$SCALE}, {$SCALE2}}>>",
)


@rule(1.5, each=_FORMS.names)
def generate_cast(b: Builder, name: str) -> None:
    _FORMS.build(b, name)


@rule(0.5, releases="new")
def generate_by_block(b: Builder) -> None:
    bindings = _FORMS.bind_variables(b)
    expressed, blocked = bindings.expand_type("tensor<2x4x$F>"), bindings.expand_type("$BLOCKED")
    quantized = b.emit("quant.qcast", (b.value(expressed),), blocked) if b.draw(2) else b.value(blocked)
    b.emit("quant.dcast", (quantized,), expressed)


@rule(1, releases="new")
def generate_in_tosa(b: Builder) -> None:
    """TOSA accepts quantized elements wherever it accepts integers, so its fold hooks must distinguish them."""
    dims = b.pick(("4x", "1x1x", "2x1x3x", "?x"))
    bindings = _FORMS.bind_variables(b, PREFIX=f"tensor<{dims}", BITS=b.pick((8, 16, 32)), F=F32)
    type, variant = bindings.expand_type("$Q"), b.draw(4)
    source = b.value(type)
    if "?" not in type and "<i" in type and b.draw(2):
        stored = bindings.expand_type("$STORED")
        source = b.emit("tosa.const", (), type, values=edges.draw_attribute(b.choices, stored))
    if variant == 0:
        b.emit(b.pick(("tosa.abs", "tosa.identity", "tosa.clz")), (source,), type)
    elif variant == 1:
        b.emit(f"tosa.{b.pick(('add', 'sub', 'maximum'))}", (source, b.pick((source, b.value(type)))), type)
    elif variant == 2:
        b.emit("tosa.reverse", (source,), type, axis=IntAttr(0, I32))
    else:
        b.emit("tosa.cast", (source,), bindings.expand_type("$REAL"))
