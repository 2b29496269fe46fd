"""SPIR-V ops in `func.func` and in `spirv.module`, and the target environments that lowerings to SPIR-V read."""

from dataclasses import replace

from fuzzer.dialects.declare.shape import get_types
from fuzzer.generators import edges
from fuzzer.generators.builder import Builder
from fuzzer.generators.forms import Forms
from fuzzer.generators.registry import rule
from fuzzer.ir.attributes import ArrayAttr, Attribute, DictAttr, OpaqueAttr, StringAttr
from fuzzer.ir.core import Block, Operation, Region
from fuzzer.ir.types import get_function_type

_FORMS = Forms(
    "spirv",
    """
    Constant: => $IV; value = $INTEGERS
    Constant: => $FV; value = $FLOATS
    Undef: => `$IV|$FV|$STRUCT|$ARRAY`
    IAdd ISub IMul: $IV, $IV => $IV
    SDiv UDiv SMod UMod SRem: $IV, $IV => $IV
    ShiftLeftLogical ShiftRightLogical ShiftRightArithmetic: $IV, $IV => $IV
    BitwiseAnd BitwiseOr BitwiseXor GL.SMax GL.UMin CL.s_max: $IV, $IV => $IV
    SNegate Not BitCount BitReverse GL.SAbs GL.SSign: $IV => $IV
    IAddCarry ISubBorrow SMulExtended UMulExtended: $IV, $IV => !spirv.struct<($IV, $IV)>
    BitFieldInsert: $IV, $IV, #POSITION:$W, #EXTENT:$W2 => $IV
    BitFieldSExtract BitFieldUExtract: $IV, #POSITION:$W, #EXTENT:$W2 => $IV
    GL.SClamp GL.UClamp: $IV, $IV, $IV => $IV
    IEqual INotEqual SLessThan SGreaterThanEqual ULessThanEqual UGreaterThan: $IV, $IV => $BV
    FAdd FSub FMul FDiv FRem FMod GL.FMax GL.Pow CL.fmin: $FV, $FV => $FV
    FNegate GL.FAbs GL.Sqrt GL.InverseSqrt GL.Ceil GL.Round CL.erf CL.tanh CL.rsqrt: $FV => $FV
    GL.Fma GL.FClamp GL.FMix CL.fma: $FV, $FV, $FV => $FV
    FOrdEqual FOrdLessThan FUnordNotEqual FUnordGreaterThan Ordered Unordered: $FV, $FV => $BV
    IsNan IsInf: $FV => $BV
    LogicalAnd LogicalOr LogicalEqual LogicalNotEqual: $BV, $BV => $BV
    LogicalNot: $BV => $BV
    Select: `$BV|i1`, $IV, $IV => $IV
    ConvertFToS ConvertFToU: $FV => $IV
    ConvertSToF ConvertUToF: $IV => $FV
    SConvert UConvert: `i8|i64` => `i32|i16`
    FConvert: f32 => `f16|f64`
    Bitcast: `i32|vector<2xf16>` => `f32|vector<4xi8>`
    Dot: $VECTOR, $VECTOR => $FLOAT
    VectorTimesScalar: $VECTOR, $FLOAT => $VECTOR
    VectorExtractDynamic: $VECTOR, #POSITION:$W => $FLOAT
    VectorInsertDynamic: $VECTOR, $FLOAT, #POSITION:$W => $VECTOR
    VectorShuffle: $VECTOR, $VECTOR => vector<2x$FLOAT>; components = [`0|3|-1` : i32, `1|2|-1` : i32]
    CompositeConstruct: $IV, $FV => $STRUCT
    CompositeExtract: $STRUCT => $IV; indices = [0 : i32]
    CompositeExtract: $ARRAY => $IV; indices = [0 : i32, 0 : i32]
    CompositeExtract: $VECTOR => $FLOAT; indices = [`0|1` : i32]
    CompositeInsert: $FV, $STRUCT => $STRUCT; indices = [1 : i32]
    CompositeInsert: $IV, $ARRAY => $ARRAY; indices = [0 : i32, 0 : i32]
    Transpose: $MATRIX => $MATRIX
    MatrixTimesScalar: $MATRIX, $FLOAT => $MATRIX
    MatrixTimesMatrix: $MATRIX, $MATRIX => $MATRIX
    Load: $POINTER => $VALUE
    Store: $POINTER, $VALUE
    CopyMemory: $POINTER, $POINTER
    AccessChain: !spirv.ptr<`!spirv.rtarray<$VALUE>|!spirv.array<4 x $VALUE>`, $CLASS>, #POSITION:$W => $POINTER
    AtomicIAdd AtomicAnd AtomicSMax AtomicExchange: !spirv.ptr<$W, $CLASS>, $W => $W; memory_scope = $SCOPE;
        semantics = #spirv.memory_semantics<None>
    ControlBarrier: ; execution_scope = $SCOPE; memory_scope = $SCOPE2;
        memory_semantics = #spirv.memory_semantics<`None|AcquireRelease`>
    GroupNonUniformIAdd GroupNonUniformSMax GroupIAdd: $IV => $IV; execution_scope = $SCOPE; $GROUP
    GroupNonUniformFMul GroupNonUniformFMin GroupFAdd: $FV => $FV; execution_scope = $SCOPE; $GROUP
    GroupNonUniformShuffle GroupNonUniformShuffleXor: $FV, $W => $FV; execution_scope = $SCOPE
    """,
    W="`i32|i32|i8|i16|i64`",
    FLOAT="`f32|f32|f16|f64`",
    WIDTH="`2|3|4`",
    IS="`||$WIDTH`",  # The lane count of IV, FV and BV, if they are vectors.
    IV=lambda v: "vector<$ISx$W>" if v.expand("$IS") else "$W",
    FV=lambda v: "vector<$ISx$FLOAT>" if v.expand("$IS") else "$FLOAT",
    BV=lambda v: "vector<$ISxi1>" if v.expand("$IS") else "i1",
    INTEGERS=lambda v: edges.draw_attribute(v.b.choices, v.expand_type("$IV")),
    FLOATS=lambda v: edges.draw_attribute(v.b.choices, v.expand_type("$FV")),
    VECTOR="vector<$WIDTHx$FLOAT>",
    MATRIX="!spirv.matrix<$WIDTH x $VECTOR>",
    STRUCT="!spirv.struct<($IV, $FV)>",
    ARRAY="!spirv.array<`1|3` x !spirv.array<`1|2` x $IV`||, stride=4`>>",
    VALUE="`$IV|$FV|$BV|$STRUCT|$ARRAY|$MATRIX|!spirv.struct<($W [0], $FLOAT [8])>`",
    CLASS="`Function|StorageBuffer|Workgroup|Private|CrossWorkgroup`",
    POINTER="!spirv.ptr<$VALUE, $CLASS>",
    SCOPE="#spirv.scope<`Workgroup|Subgroup`>",
    GROUP="group_operation = #spirv.group_operation<`Reduce|InclusiveScan|ExclusiveScan`>",
)
_CAPABILITIES = (
    "Int8 Int16 Int64 Float16 Float64 Vector16 StorageBuffer8BitAccess StorageBuffer16BitAccess Int64Atomics "
    "GroupNonUniformArithmetic GroupNonUniformShuffle GroupNonUniformClustered Groups CooperativeMatrixKHR DotProduct"
)
_EXTENSIONS = "SPV_KHR_storage_buffer_storage_class, SPV_KHR_8bit_storage, SPV_KHR_16bit_storage"


def _draw_vce_triple(b: Builder) -> str:
    rate = b.pick((1, 0.5, 0))
    model = b.pick(("Shader", "Shader", "Kernel, Addresses"))
    chosen = [model, *(capability for capability in _CAPABILITIES.split() if b.draw_bool(rate))]
    return f"#spirv.vce<v1.{b.pick((3, 0, 6))}, [{', '.join(chosen)}], [{_EXTENSIONS}, SPV_KHR_cooperative_matrix]>"


@rule(1)
def declare_environment(b: Builder) -> None:
    """Without a target environment, lowerings to SPIR-V support little besides 32-bit types."""
    triple = _draw_vce_triple(b)
    b.module.attrs["spirv.target_env"] = OpaqueAttr(f"#spirv.target_env<{triple}, #spirv.resource_limits<>>")


@rule(3, each=_FORMS.names)
def generate_op(b: Builder, name: str) -> None:
    _FORMS.build(b, name)


@rule(1)
def generate_module(b: Builder) -> None:
    """A `spirv.module` may contain only SPIR-V ops, so every operand is an argument or derives from one."""
    body, config = Block(), b.config
    b.config = replace(config, constant_rate=0, opaque_rate=0)
    with b.enter_isolated() as entry:
        ops = [_FORMS.build(b, b.pick(_FORMS.names.split())) for _ in range(b.draw_int(1, 4))]
        results = ops[-1].results[:1] if b.draw(2) else []
        b.op("spirv.ReturnValue" if results else "spirv.Return", results)
    b.config = config
    for item in entry.ops:
        item.name = item.name.replace("arith.constant", "spirv.Constant")
    props: dict[str, Attribute] = {
        "function_type": get_function_type(tuple(get_types(entry.args)), tuple(get_types(results))),
        "sym_name": StringAttr("shader"),
        "function_control": OpaqueAttr(f"#spirv.function_control<{b.pick(('None', 'Inline', 'DontInline'))}>"),
    }
    assert entry.parent
    shader = body.append(Operation("spirv.func", props=props, regions=[entry.parent]))
    if b.draw(2):
        shader.attrs["spirv.entry_point_abi"] = OpaqueAttr("#spirv.entry_point_abi<workgroup_size = [8, 1, 1]>")
        abi = (OpaqueAttr(f"#spirv.interface_var_abi<(0, {index})>") for index in range(len(entry.args)))
        props["arg_attrs"] = ArrayAttr(tuple(DictAttr((("spirv.interface_var_abi", item),)) for item in abi))
    for _ in range(b.draw(3)):
        storage_class = b.pick(("StorageBuffer", "Input", "Workgroup", "Private"))
        type = _FORMS.bind_variables(b, CLASS=storage_class).expand_type("$POINTER")
        body.append(Operation("spirv.GlobalVariable", props={"sym_name": StringAttr(b.create_name("v")), "type": type}))
    addressing = OpaqueAttr("#spirv.addressing_model<Logical>")
    memory = OpaqueAttr(f"#spirv.memory_model<{b.pick(('GLSL450', 'OpenCL', 'Vulkan'))}>")
    module_op = b.declare_op("spirv.module", addressing_model=addressing, memory_model=memory)
    module_op.add_region(Region([body]))
    if b.draw(2):
        module_op.props["vce_triple"] = OpaqueAttr(_draw_vce_triple(b))
    declare_environment(b)
