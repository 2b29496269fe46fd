"""NVIDIA's copies, barriers and matrix ops."""

from fuzzer.generators.builder import Builder
from fuzzer.generators.forms import Forms, format_dims
from fuzzer.generators.registry import rule
from fuzzer.generators.rules.gpu_kernels import enter_device_code
from fuzzer.generators.version_variants import versioned_rule

_FORMS = Forms(
    "nvgpu",
    """
    device_async_copy: $SHARED / #AT / memref<$STATIC2$E> / #AT / ?index => $TOKEN; dstElements = `4|1|2` : index
    device_async_create_group: *$TOKEN => $TOKEN
    device_async_wait: $TOKEN; `|numGroups = 0 : i32|numGroups = -1 : i32`
    ldmatrix: memref<$STATICf16, 3>, #AT => vector<$TILESx2xf16>; transpose = $BOOL; numTiles = $TILES : i32
    mma.sync: vector<4x2xf16>, vector<2x2xf16>, vector<2x2x$ACC> => vector<2x2x$ACC>; mmaShape = [16, 8, 16]
    mma.sync: vector<2x1xf32>, vector<1x1xf32>, vector<2x2xf32> => vector<2x2xf32>; mmaShape = [16, 8, 4];
        `|tf32Enabled`
    mma.sync: vector<4x4xi8>, vector<2x4xi8>, vector<2x2xi32> => vector<2x2xi32>; mmaShape = [16, 8, 32]
    mma.sp.sync: vector<2x2xf16>, vector<2x2xf16>, vector<2x2x$ACC>, vector<2xi16> => vector<2x2x$ACC>;
        mmaShape = [16, 8, 16]
    mbarrier.create: => $BARRIERS
    mbarrier.init mbarrier.arrive.expect_tx: $BARRIERS, #EXTENT, #POSITION, ?i1
    mbarrier.arrive: $BARRIERS, #POSITION => !nvgpu.mbarrier.token
    mbarrier.arrive.nocomplete: $BARRIERS, #POSITION, #EXTENT => !nvgpu.mbarrier.token
    mbarrier.test.wait: $BARRIERS, !nvgpu.mbarrier.token, #POSITION => i1
    mbarrier.try_wait.parity: $BARRIERS, i1, #EXTENT, #POSITION
    tma.create.descriptor: memref<*x$SCALAR>, #EXTENT, *#EXTENT => $MAP
    tma.prefetch.descriptor: $MAP, ?i1
    tma.async.load: $BOX / $BARRIERS / $MAP / #POSITION, #POSITION / #POSITION / ?i16 / ?i1
    tma.async.store: $BOX / $MAP / #POSITION, #POSITION / ?i1
    warpgroup.mma.init.accumulator: => $ACCUMULATOR
    warpgroup.mma.store: $ACCUMULATOR, memref<$ROWSx$COLUMNSxf32, 3>
    +rcp: $FLOATS => $FLOATS; rounding = #nvgpu<rcp_rounding_mode approx>; ftz
    """,
    E="`f32|f32|i32`",
    STATIC=lambda v: format_dims(v.b.draw_shape(v.b.draw_int(1, 3))),
    SHARED="memref<$STATIC$E, `3|#gpu.address_space<workgroup>`>",
    TOKEN="!nvgpu.device.async.token",
    TILES="`4|1|2`",
    ACC="`f16|f32`",
    BARRIERS="!nvgpu.mbarrier.group<memorySpace = #gpu.address_space<workgroup>, num_barriers = `1|4|0`>",
    SCALAR="`f32|i32`",
    BOX="memref<`32|1|128`x32x$SCALAR, 3>",
    MAP="!nvgpu.tensormap.descriptor<tensor = $BOX, swizzle = `none|swizzle_128b`, l2promo = none, oob = zero, "
    "interleave = none>",
    ROWS="`64|128`",
    COLUMNS="`128|8`",
    ACCUMULATOR="!nvgpu.warpgroup.accumulator<fragmented = vector<$ROWSx$COLUMNSxf32>>",
    FLOATS="vector<`4x|1x|2x3x|[4]x`f32>",
)


@versioned_rule(1.8, each=_FORMS.names)
@rule(0.1, each=_FORMS.new_names, releases="new")
def generate_op(b: Builder, name: str, old: bool = False) -> None:
    with enter_device_code(b, old):
        _FORMS.build(b, name)
