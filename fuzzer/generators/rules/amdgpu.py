"""AMD's buffer, lane and matrix ops."""

from fuzzer.generators.builder import Builder
from fuzzer.generators.forms import Forms
from fuzzer.generators.registry import rule
from fuzzer.generators.rules.gpu_kernels import enter_device_code
from fuzzer.generators.version_variants import versioned_rule

_FORMS = Forms(
    "amdgpu",
    """
    raw_buffer_load: $BUFFER / #AT:i32 / ?i32 => $DATA; $CHECK
    raw_buffer_store: $DATA / $BUFFER / #AT:i32 / ?i32; $CHECK
    raw_buffer_atomic_fadd raw_buffer_atomic_fmax: f32 / memref<$Sf32> / #AT:i32 / ?i32; $CHECK
    raw_buffer_atomic_smax raw_buffer_atomic_umin: i32 / memref<$Si32> / #AT:i32 / ?i32; $CHECK
    raw_buffer_atomic_cmpswap: $E / $E / $BUFFER / #AT:i32 / ?i32 => $E; $CHECK
    lds_barrier:
    packed_trunc_2xfp8: f32 / ?f32 / ?$BYTES => $BYTES; wordIndex = `0|1` : i32
    packed_stoch_round_fp8: f32, i32, ?$BYTES => $BYTES; storeIndex = `0|3` : i32
    ext_packed_fp8: `$BYTES|$BYTE|vector<2x$BYTE>` => f32; index = `0|1|3` : i32
    mfma: vector<4xf16>, vector<4xf16>, vector<4xf32> => vector<4xf32>; m = 16 : i32; n = 16 : i32;
        k = 16 : i32; blocks = 1 : i32
    mfma: f32, f32, vector<16xf32> => vector<16xf32>; m = 32 : i32; n = 32 : i32; k = 2 : i32; blocks = 1 : i32
    +wmma: $FRAGMENT, $FRAGMENT, vector<8xf32> => vector<8xf32>; m = 16 : i32; n = 16 : i32; k = 16 : i32
    +dpp: $SCALAR, $SCALAR => $SCALAR; kind = #amdgpu<dpp_perm row_shl>; permArgument = `1|15` : i32
    +swizzle_bitmode: $LANEWISE => $LANEWISE; and_mask = $POSITION : i32; or_mask = 0 : i32; xor_mask = 1 : i32
    +permlane_swap: $LANEWISE => $LANEWISE; row_length = `16|32` : i32
    +memory_counter_wait: ; `load|store|ds|exp` = `0|1|63|1000` : i32
    +gather_to_lds: $BUFFER / #AT / memref<$STATIC$E, 3> / #AT; transferType = `f32|i8|f16|vector<4xf32>`
    +transpose_load: memref<$STATICf16, 3>, #AT => vector<4xf16>
    +scaled_ext_packed: vector<`4|1|2`x`f8E5M2|f4E2M1FN`>, f32 => vector<2x`f32|f16`>; index = `0|1` : i32
    """,
    BUFFER="memref<$S$E>",
    DATA=lambda v: "$E" if v.b.draw(2) or v.expand("$E") == "i0" else "vector<$LANESx$E>",
    CHECK="boundsCheck = $BOOL",
    BYTE="`f8E4M3FNUZ|f8E5M2FNUZ`",
    BYTES="vector<4x$BYTE>",
    FRAGMENT="vector<`16|8`x`f16|bf16`>",
    SCALAR="`i32|f32|f16|i8|f64`",
    LANEWISE="`$INT|$F|vector<$LANESx$F>`",
    POSITION="`0|31|32|-1`",
)


@versioned_rule(1.3, each=_FORMS.names)
@rule(0.7, each=_FORMS.new_names, releases="new")
def generate_op(b: Builder, name: str, old: bool = False) -> None:
    with enter_device_code(b, old):
        _FORMS.build(b, name, **({"E": b.pick(("f32", "i32")), "LANES": 4} if old else {}))
