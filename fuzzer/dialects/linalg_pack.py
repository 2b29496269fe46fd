"""`linalg.pack` and `linalg.unpack`."""

from fuzzer.dialects.declare import Op
from fuzzer.dialects.declare.props import INTS, get_integers, make_optional
from fuzzer.dialects.declare.shape import is_compatible, require_shaped
from fuzzer.dialects.shaped import check_elements
from fuzzer.dialects.static_dynamic_lists import check_mixed, get_static_values
from fuzzer.ir.attributes import IntArray
from fuzzer.ir.core import Operation, Value

_NO_PERMUTATION = IntArray(())


def _get_dynamic_tiles(op: Operation) -> list[Value]:
    return op.get_segments()[3] if op.name == "linalg.pack" else op.operands[2:]


def _check_packing(op: Operation) -> str | None:
    """Constants that define dynamic tile sizes are not checked, because any pass can fold one to zero."""
    if error := check_mixed(op, ["static_inner_tiles"], [_get_dynamic_tiles(op)], allow_extra=True):
        return error
    if error := check_elements(*op.operands[:2]):
        return error
    is_pack = op.name == "linalg.pack"
    source, dest = (require_shaped(value).shape for value in op.operands[:2])
    unpacked, packed = (source, dest) if is_pack else (dest, source)
    tiles, dims = get_static_values(op, "static_inner_tiles"), get_integers(op.props["inner_dims_pos"])
    order = get_integers(op.props.get("outer_dims_perm", _NO_PERMUTATION)) or range(len(unpacked))
    if 0 in tiles:
        return "has a tile of size zero"
    if not len(tiles) == len(dims) == len(set(dims) & set(order)) or sorted(order) != list(range(len(unpacked))):
        return "needs a dimension of its own for each tile, and a permutation of the outer dimensions"
    outer = list(unpacked)
    for dim, tile in zip(dims, tiles, strict=True):
        extent = unpacked[dim]
        outer[dim] = None if extent is None or tile is None else -(-extent // tile)
        if is_pack and extent and tile and extent % tile and not op.get_segments()[2]:
            return "needs a padding value, since a tile does not divide its extent"
    if not is_compatible([*[outer[dim] for dim in order], *tiles], packed):
        return "has a packed shape that does not follow from its tiles"
    return None


_TILING = (
    "{ outer_dims_perm = $outer_dims_perm} inner_dims_pos = $inner_dims_pos"
    " inner_tiles = $mixed(tiles, static_inner_tiles) into $dest $attrs : $type(source) -> $type(dest)"
)
_PROPS = {"outer_dims_perm": make_optional(INTS, _NO_PERMUTATION), "inner_dims_pos": INTS, "static_inner_tiles": INTS}

OPS = (
    Op(
        "pack",
        "source: tensor, dest: tensor, padding: element(source)?, tiles: index* -> result: same(dest)",
        "$source{ padding_value($padding : $type(padding))}" + _TILING,
        _PROPS,
        check=_check_packing,
    ),
    Op(
        "unpack",
        "source: tensor, dest: tensor, tiles: index* -> result: same(dest)",
        "$source" + _TILING,
        _PROPS,
        check=_check_packing,
    ),
)
