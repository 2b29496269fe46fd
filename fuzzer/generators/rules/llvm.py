"""The LLVM dialect, in `func.func` and in `llvm.func`, where mem2reg, SROA and the inliner transform it."""

from dataclasses import replace

from fuzzer.dialects.declare.shape import get_types
from fuzzer.generators import edges
from fuzzer.generators.builder import Builder
from fuzzer.generators.forms import Forms
from fuzzer.generators.registry import rule
from fuzzer.ir.attributes import ArrayAttr, Attribute, IntArray, OpaqueAttr, StringAttr, SymbolRef
from fuzzer.ir.types import I32, Type

_POINTER = Type("!llvm.ptr")
_FORMS = Forms(
    "llvm",
    """
    mlir.constant: => $IV; value = $INTEGERS
    mlir.undef mlir.poison mlir.zero: => $VALUE
    mlir.zero mlir.undef: => $P
    add sub mul and or xor: $IV, $IV => $IV
    sdiv udiv srem urem shl lshr ashr: $IV, $IV => $IV
    fadd fsub fmul fdiv frem intr.maxnum intr.pow intr.copysign: $FV, $FV => $FV
    fneg intr.sqrt intr.fabs intr.exp intr.floor freeze: $FV => $FV
    intr.smax intr.umin intr.sadd.sat: $IV, $IV => $IV
    icmp: $IV, $IV => $BV; predicate = `0|1|2|5|6|9` : i64
    icmp: $P, $P => i1; predicate = `0|1` : i64
    fcmp: $FV, $FV => $BV; predicate = `0|1|4|14|15` : i64
    select: i1, $VALUE, $VALUE => $VALUE
    sitofp uitofp: $IV => $FV
    fptosi fptoui: $FV => $IV
    sext zext: `i1|i8` => `i32|i64`
    trunc: i64 => `i1|i32`
    bitcast: `i32|f32|vector<4xi8>` => `i32|f32|vector<2xf16>`
    ptrtoint: $P => $W
    inttoptr: $W => $P
    addrspacecast: !llvm.ptr<3> => $P
    extractelement: vector<$LANESx$W>, #POSITION:i32 => $W
    insertelement: vector<$LANESx$W>, $W, #POSITION:i32 => vector<$LANESx$W>
    shufflevector: vector<$LANESx$W>, vector<$LANESx$W> => vector<2x$W>; mask = array<i32: `0|-1`, `1|0`>
    extractvalue: $STRUCT => $IV; position = array<i64: 0>
    extractvalue: $STRUCT => $FV; position = array<i64: 1, `0|1`>
    insertvalue: $STRUCT, $IV => $STRUCT; position = array<i64: 0>
    insertvalue: $STRUCT, $FV => $STRUCT; position = array<i64: 1, `0|1`>
    alloca: #ONE:i32 => $P; elem_type = $VALUE
    alloca: #EXTENT:i64 => $P; elem_type = $VALUE; alignment = `8|1|0` : i64
    getelementptr: $P => $P; elem_type = $STRUCT; rawConstantIndices = array<i32: `0|0|1|-1``, 0|, 1|, 1, 1|, 1, 9|`>
    getelementptr: $P, #POSITION:i64 => $P; elem_type = $VALUE; rawConstantIndices = array<i32: -2147483648>
    load: $P => $VALUE; `|||volatile_`
    load: $P => $VALUE2
    store: `$VALUE|$VALUE|$VALUE2|$P`, $P
    intr.memset: $P, #POSITION:i8, #EXTENT:`i32|i64`; isVolatile = `false|false|true`
    intr.memcpy intr.memmove: $P, $P, #EXTENT:`i32|i64`; isVolatile = `false|false|true`
    intr.masked.load: $P, vector<4xi1> => vector<4x$FLOAT>; alignment = `4|0` : i32
    atomicrmw: $P, i32 => i32; bin_op = `0|1|7` : i64; ordering = `2|7` : i64
    intr.stacksave: => $P
    """,
    P="!llvm.ptr",
    W="$INT",
    FLOAT="`f32|f32|f64|f16|bf16|f128`",
    IS="`|||$LANES`",  # The lane count of IV, FV and BV, if they are vectors.
    IV=lambda v: "vector<$ISx$W>" if v.expand("$IS") and v.expand("$W") != "i0" else "$W",
    FV=lambda v: "vector<$ISx$FLOAT>" if v.expand("$IV").startswith("vector") else "$FLOAT",
    BV=lambda v: "vector<$ISxi1>" if v.expand("$IV").startswith("vector") else "i1",
    INTEGERS=lambda v: edges.draw_attribute(v.b.choices, v.expand_type("$IV")),
    STRUCT="!llvm.struct<`|packed `($IV, !llvm.array<2 x $FV>)>",
    VALUE="`$IV|$IV|$FV|$STRUCT|$STRUCT|!llvm.array<$N x $IV>|!llvm.struct<()>|!llvm.array<0 x $STRUCT>`",
)


@rule(4, each=_FORMS.names)
def generate_op(b: Builder, name: str) -> None:
    _FORMS.build(b, name)


@rule(1)
def generate_slot(b: Builder) -> None:
    """Accesses to one stack slot, whose types may differ from the allocated type."""
    bindings = _FORMS.bind_variables(b)
    fixed = {name: bindings.expand(f"${name}") for name in ("VALUE", "STRUCT", "IV", "FV")}
    _FORMS.build(b, "alloca", **fixed)
    for _ in range(b.draw_int(2, 5)):
        name = b.pick(("store", "load", "getelementptr", "store", "load", "intr.memset", "intr.memcpy"))
        _FORMS.build(b, name, **fixed)


@rule(0.7, releases="new")
def generate_call(b: Builder) -> None:
    name, config = b.create_name("callee"), b.config
    b.config = replace(config, opaque_rate=0)
    with b.enter_isolated() as entry:
        ops = [_FORMS.build(b, b.pick(_FORMS.names.split())) for _ in range(b.draw(4))]
        results = ops[-1].results if ops else []
        b.op("llvm.return", results)
    b.config, inputs = config, get_types(entry.args)
    signature = Type(f"!llvm.func<{results[0].type if results else 'void'} ({', '.join(inputs)})>")
    function = b.declare_op("llvm.func", sym_name=StringAttr(name), function_type=signature)
    assert entry.parent
    function.add_region(entry.parent)
    pointee = _FORMS.bind_variables(b).expand("$VALUE")
    by_value = OpaqueAttr(f"{{llvm.byval = {pointee}, llvm.align = {b.pick((8, 1, 64))}}}")
    attrs = (by_value, OpaqueAttr("{llvm.noalias}"), OpaqueAttr("{}"))
    function.props["arg_attrs"] = ArrayAttr(tuple(b.pick(attrs) if type == _POINTER else attrs[-1] for type in inputs))
    props: dict[str, Attribute] = {"callee": SymbolRef(name), "op_bundle_sizes": IntArray((), I32)}
    b.grouped("llvm.call", (b.get_values(inputs), ()), get_types(results), **props)
