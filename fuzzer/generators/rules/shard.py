"""Tensors sharded over a device grid, and collective communication ops."""

from fuzzer.dialects.declare.shape import require_shaped
from fuzzer.generators.builder import Builder
from fuzzer.generators.forms import Forms
from fuzzer.generators.registry import rule
from fuzzer.ir.attributes import UNIT, IntArray, StringAttr
from fuzzer.ir.types import DYNAMIC, INDEX

_FORMS = Forms(
    "shard",
    """
    process_linear_index: => index; $GRID
    process_multi_index grid_shape: => index; $GRID; axes = array<i16: $AXIS>
    neighbors_linear_indices: #POSITION, #POSITION => index, index; $GRID; split_axes = array<i16: $AXIS>
    sharding: / => !shard.sharding; $GRID; split_axes = #shard<axisarray[`[0]|[]|[1], [0]|[0, 1]|[], [1]`]>
    sharding: / => !shard.sharding; $GRID; split_axes = #shard<axisarray[[$AXIS]]>;
        static_halo_sizes = array<i64: `1|0|5`, `1|0|2`>
    get_sharding: $T => !shard.sharding
    shard: $T, !shard.sharding => $T; `|annotate_for_users`
    shard_shape: / !shard.sharding / => index, index; dims = array<i64: $N, $N2>; device = array<i64: 0, $POSITION>
    all_reduce: $T => $T; $GRID; $AXES
    all_reduce: memref<$S$E> => memref<$S$E>; $GRID; $AXES
    all_gather: $T => $DYNAMIC; $GRID; $AXES; gather_axis = 0 : index
    all_slice: $DYNAMIC => $DYNAMIC; $GRID; $AXES; slice_axis = 0 : index
    all_to_all: $DYNAMIC => $DYNAMIC; $GRID; $AXES; split_axis = 0 : index; concat_axis = 0 : index
    all_to_all: tensor<?x?x$E> => tensor<?x?x$E>; $GRID; $AXES; split_axis = 1 : index; concat_axis = 0 : index
    reduce_scatter: $DYNAMIC => $DYNAMIC; $GRID; $AXES; scatter_axis = 0 : index
    broadcast reduce: $T => $T; $GRID; $AXES; root = array<i64: 0>
    gather: $T => $DYNAMIC; $GRID; $AXES; gather_axis = 0 : index; root = array<i64: 0>
    scatter: $DYNAMIC => $DYNAMIC; $GRID; $AXES; scatter_axis = 0 : index; root = array<i64: 0>
    send: $T => $T; $GRID; $AXES; destination = array<i64: 0>
    shift: $T => $T; $GRID; $AXES; shift_axis = $AXIS : index; offset = $POSITION : i64; `|rotate`
    update_halo: $HALOED => $HALOED; $GRID; split_axes = #shard<axisarray[[$AXIS]]>;
        static_halo_sizes = array<i64: `1|0|9`, `1|0`>
    """,
    AXES="grid_axes = array<i16: $AXIS>",
    GRID=lambda v: f"grid = @{_declare_grid(v.b)}",
    AXIS="`0|1`",
    T="tensor<$Dx$D2x$E>",
    DYNAMIC="tensor<?x$D2x$E>",
    HALOED="`tensor|memref`<$Dx$D2x$E>",
)


def _declare_grid(b: Builder) -> str:
    """Declare the program's single two-axis grid if it does not exist, and return its name."""
    if all(op.name != "shard.grid" for op in b.module.body.ops):
        shape = tuple(DYNAMIC if b.draw_bool(b.config.dynamic_rate) else b.pick((2, 1, 3, 4)) for _ in range(2))
        b.declare_op("shard.grid", sym_name=StringAttr("grid"), shape=IntArray(shape))
    return "grid"


@rule(2, each=_FORMS.names, releases="new")
def generate_op(b: Builder, name: str) -> None:
    _FORMS.build(b, name)


@rule(1.5, releases="new")
def generate_annotate(b: Builder) -> None:
    """Sharding propagation and partitioning start from these annotations on other ops' operands and results."""
    value = b.shaped("tensor", least=1)
    sharding = _FORMS.build(b, "sharding").result
    annotated = b.emit("shard.shard", (value, sharding), value.type)
    if b.draw(4) < 3:
        sharding = b.pick((sharding, _FORMS.build(b, "sharding").result))
        annotated = b.emit("shard.shard", (annotated, sharding), value.type, annotate_for_users=UNIT)
    is_tosa_type = 0 not in require_shaped(value).shape and require_shaped(value).element not in (INDEX, "i0")
    b.emit("tosa.abs" if is_tosa_type else "tensor.cast", (annotated,), value.type)
