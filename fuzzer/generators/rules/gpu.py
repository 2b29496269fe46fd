"""Host and device ops. Most device ops are placed in a kernel, where the lowerings expect them."""

from fuzzer.generators.builder import Builder
from fuzzer.generators.edges import Edge
from fuzzer.generators.forms import Forms
from fuzzer.generators.registry import rule
from fuzzer.generators.results import finish
from fuzzer.generators.rules.gpu_kernels import enter_device_code
from fuzzer.generators.version_variants import versioned_rule
from fuzzer.ir.attributes import UNIT, Attribute, IntAttr, OpaqueAttr
from fuzzer.ir.types import I32, INDEX, FloatType

_INT_KINDS, _FLOAT_KINDS = "minsi|maxui|and|or|xor", "minnumf|maxnumf|minimumf|maximumf"
_HOST = Forms(
    "gpu",
    """
    wait: *$TOKEN => $TOKEN
    wait: *$TOKEN
    alloc: *$TOKEN / #SIZES / => $M, $TOKEN
    alloc: / #SIZES / => $M; `|hostShared`
    dealloc: *$TOKEN, $M => `$TOKEN|`
    memcpy: *$TOKEN, $M, $M => `$TOKEN|`
    memset: *$TOKEN, $M, $E => `$TOKEN|`
    host_register host_unregister: memref<*x$E>
    set_default_device: i32
    create_dn_tensor: $TOKEN / $M / *#EXTENT => $DENSE, $TOKEN
    create_csr create_csc create_coo: $TOKEN, #EXTENT, #EXTENT, #EXTENT, $IDS, $IDS, $M => $SPARSE, $TOKEN
    create_coo_aos: $TOKEN, #EXTENT, #EXTENT, #EXTENT, $IDS, $M => $SPARSE, $TOKEN
    create_bsr: $TOKEN, index, index, index, #DIVISOR, #DIVISOR, $IDS, $IDS, $M => $SPARSE, $TOKEN
    create_2to4_spmat: $TOKEN, #EXTENT, #EXTENT, $M => $SPARSE, $TOKEN
    destroy_dn_tensor: $TOKEN, $DENSE => $TOKEN
    destroy_sp_mat: $TOKEN, $SPARSE => $TOKEN
    spmat_get_size: $TOKEN, $SPARSE => index, index, index, $TOKEN
    set_csr_pointers: $TOKEN, $SPARSE, $IDS, $IDS, $M => $TOKEN
    spmv_buffer_size: $TOKEN, $SPARSE, $DENSE, $DENSE => index, $TOKEN; computeType = $E
    spmm_buffer_size: $TOKEN, $SPARSE, $DENSE, $DENSE => index, $TOKEN; computeType = $E;
        resultSegmentSizes = array<i32: 1, 1>
    spmv: $TOKEN, $SPARSE, $DENSE, $DENSE, $M => $TOKEN; computeType = $E
    spmm: $TOKEN / $SPARSE / $DENSE / $DENSE / *$M => $TOKEN; computeType = $E
    sddmm_buffer_size: $TOKEN, $DENSE, $DENSE, $SPARSE => index, $TOKEN; computeType = $E
    sddmm: $TOKEN, $DENSE, $DENSE, $SPARSE, $M => $TOKEN; computeType = $E
    spgemm_create_descr: $TOKEN => $DESCR, $TOKEN
    spgemm_copy: $TOKEN, $DESCR, $SPARSE, $SPARSE, $SPARSE => $TOKEN; computeType = $E
    """,
    TOKEN="!gpu.async.token",
    M=lambda v: "memref<$S$E, 1>" if v.b.odd() else "memref<$S$E>",
    IDS="memref<$Dx$I>",
    DENSE="!gpu.sparse.dntensor_handle",
    SPARSE="!gpu.sparse.spmat_handle",
    DESCR="!gpu.sparse.spgemmop_handle",
)
_DEVICE = Forms(
    "gpu",
    """
    thread_id block_id block_dim grid_dim global_id: => index; dimension = #gpu<dim `x|y|z`>; $BOUND
    cluster_id cluster_dim cluster_block_id cluster_dim_blocks: => index; dimension = #gpu<dim `x|y|z`>; $BOUND
    lane_id subgroup_id subgroup_size num_subgroups: => index; $BOUND
    barrier:
    printf: *$E; format = "`%d|%f %d\\0A|`"
    dynamic_shared_memory: => memref<?xi8, #gpu.address_space<workgroup>>
    shuffle: $LANEWISE, #POSITION:i32, #DIVISOR:i32 => $LANEWISE, i1; mode = #gpu<shuffle_mode `xor|up|down|idx`>
    subgroup_reduce: $LANEWISE => $LANEWISE; op = $COMBINE; `|uniform`
    +subgroup_broadcast: $LANEWISE => $LANEWISE; broadcast_type = #gpu<broadcast first_active_lane>
    +subgroup_broadcast: $LANEWISE, #POSITION:i32 => $LANEWISE; broadcast_type = #gpu<broadcast specific_lane>
    +rotate: $LANEWISE => $LANEWISE, i1; offset = 0 : i32; width = `32|1|2|64` : i32
    +rotate: $LANEWISE => $LANEWISE, i1; offset = `1|15` : i32; width = `16|32` : i32
    subgroup_mma_load_matrix: $TILES, #AT => $A; $STRIDE
    subgroup_mma_load_matrix: $TILES, #AT => $B; $STRIDE
    subgroup_mma_load_matrix: $TILES, #AT => $C; $STRIDE
    subgroup_mma_store_matrix: $C, $TILES, #AT; $STRIDE
    subgroup_mma_constant_matrix: $SCALAR => $C
    subgroup_mma_compute: $A, $B, $C => $C; `|a_transpose`; `|b_transpose`
    subgroup_mma_elementwise: $C, $C => $C; opType = #gpu<mma_element_wise `addf|mulf|subf|maxf|divf|addi|divs`>
    subgroup_mma_elementwise: $C => $C; opType = #gpu<mma_element_wise `negatef|negates|extf`>
    +subgroup_mma_extract_thread_local: $C, *#POSITION => $SCALAR
    +subgroup_mma_insert_thread_local: $SCALAR, $C, *#POSITION => $C
    """,
    NUMBER="`$INT|$F`",
    LANEWISE="`$NUMBER|$NUMBER|vector<$LANESx$NUMBER>`",
    COMBINE=lambda v: f"#gpu<all_reduce_op `add|mul|{_FLOAT_KINDS if 'f' in v.expand('$NUMBER') else _INT_KINDS}`>",
    BOUND=lambda v: f"upper_bound = {v.b.draw_number(Edge.EXTENT)} : index" if v.b.draw(2) else "",
    SCALAR="`f16|f16|f32`",
    DIM=lambda v: v.b.pick((8, 32, 1, 3)) if v.b.odd() else 16,
    A='!gpu.mma_matrix<$DIMx$DIM2x$SCALAR, "AOp">',
    B='!gpu.mma_matrix<$DIM2x$DIM3x$SCALAR, "BOp">',
    C='!gpu.mma_matrix<$DIMx$DIM3x$SCALAR, "COp">',
    TILES="memref<`32x32x|$Dx$D2x|$Dx`$SCALAR`|, 3`>",
    STRIDE="leadDimension = $DIVISOR : index",
)


@rule(2, each=_HOST.names)
def generate_host(b: Builder, name: str) -> None:
    _HOST.build(b, name)


@versioned_rule(3, each=_DEVICE.names)
@rule(0.6, each=_DEVICE.new_names, releases="new")
def generate_device(b: Builder, name: str, old: bool = False) -> None:
    fixed = {"LANEWISE": b.pick(("f32", "i32", "i64", "f64"))} if old else {}
    with enter_device_code(b, old):
        _DEVICE.build(b, name, **fixed)


@rule(0.4, releases="new")
def generate_clustered_reduce(b: Builder) -> None:
    with enter_device_code(b):
        props = _DEVICE.build(b, "subgroup_reduce").props
        props["cluster_size"] = IntAttr(b.pick((4, 1, 2, 16, 32, 64, 1 << 30)), I32)
        props["cluster_stride"] = IntAttr(b.pick((1, 1, 2, 32, 1 << 30)), I32)


@versioned_rule(0.6)
def generate_all_reduce(b: Builder, old: bool) -> None:
    bindings = _DEVICE.bind_variables(b)
    type, body = bindings.expand_type("$NUMBER"), None
    props: dict[str, Attribute] = {"uniform": UNIT} if b.draw(4) < 3 else {}
    if b.draw(2):
        props["op"] = OpaqueAttr(bindings.expand("$COMBINE"))
    else:
        with b.region((type, type)) as body:
            total = b.emit("arith.addf" if isinstance(type, FloatType) else "arith.xori", body.args, type)
            b.op("gpu.yield", (b.pick((total, total, *body.args)),))
    with enter_device_code(b, old):
        b.op("gpu.all_reduce", (b.value(type),), (type,), [body], **props)


@rule(0.4, releases="new")
def generate_one_lane(b: Builder) -> None:
    lanes, lane_type = b.pick((32, 32, 1, 4)), b.draw_shaped_type("vector", b.draw_int(1, 2))
    warp_type = lane_type.with_shape((*lane_type.shape[:-1], (lane_type.shape[-1] or 1) * lanes))
    lane = b.value(INDEX)
    with b.region() as body:
        b.fill()
        finish(b, "gpu.yield", (warp_type,))
    b.op("gpu.warp_execute_on_lane_0", (lane,), (lane_type,), [body], warp_size=IntAttr(lanes))
