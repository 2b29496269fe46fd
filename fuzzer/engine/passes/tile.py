"""`affine-loop-tile`: tiles each rectangular perfect loop nest, unless tiling would reverse a dependence."""

from dataclasses import dataclass
from itertools import islice, product
from typing import ClassVar, NamedTuple

from fuzzer.dialects import affine
from fuzzer.dialects.affine import AffineBound
from fuzzer.engine.affine_ops import build_offset_map, create_empty_loop, set_bounds
from fuzzer.engine.analysis.dependence import ACCESS_OPS, build_access, has_dependence, has_plain_layout, prime_id
from fuzzer.engine.analysis.effects import can_alias, iter_effects
from fuzzer.engine.analysis.loops import evaluate_bound, get_affine_step
from fuzzer.engine.analysis.relations import ONE
from fuzzer.engine.analysis.structure import functions, is_defined_in
from fuzzer.engine.checked import Int64, try_add, try_mul
from fuzzer.engine.context import Context
from fuzzer.engine.editing import Rewrite, apply_rewrites
from fuzzer.engine.expressions import build_binary, is_total, substitute
from fuzzer.engine.options import option
from fuzzer.ir.affine import AffineMap, Dim, Expr, IntegerSet, Sym
from fuzzer.ir.core import Block, Operation, Region, Value
from fuzzer.ir.dominance import find_reachable_blocks

_DEFAULT_SIZE = Int64(4)  # For loops that have no entry in `tile-sizes`.
_MAX_BAND_DEPTH, _MAX_ACCESSES = 4, 16  # The legality check is quadratic in both.
_SAFE_BOUND = 2**62  # No real execution iterates from below this value to the 64-bit maximum in small tiles.


class _TiledLoop(NamedTuple):
    loop: Operation
    lower: AffineBound
    upper: AffineBound
    span: Int64  # The loop step times the tile size.


@dataclass(frozen=True, slots=True)
class Tile:
    """Tile perfect nests of affine loops"""

    name: ClassVar[str] = "affine-loop-tile"
    tile_size: Int64 = option(Int64(0), "The tile size of every loop; 0 for none", type="uint")
    tile_sizes: tuple[Int64, ...] = option((), "Tile sizes, outermost loop first", type="uint")
    cache_size: Int64 = option(Int64(512), "Cache size in KiB, used if no tile size is given", type="ulong")
    separate: bool = option(False, "Emit a separate nest with simple bounds for full tiles")

    def run(self, root: Operation, context: Context) -> bool:
        changed = False
        for function in functions(root):
            rewrites = {}
            for band in [_find_band(op) for block in find_reachable_blocks(function.regions[0]) for op in block.ops]:
                loops = [*filter(None, map(_plan_tiling, band, self._choose_tile_sizes(band), strict=True))]
                if band and len(loops) == len(band) and _is_permutable(band, context):
                    rewrites[band[0]] = Rewrite([self._build_tiled_nest(loops)])
            changed |= apply_rewrites(function, rewrites)
        return changed

    def _choose_tile_sizes(self, band: list[Operation]) -> list[Int64]:
        if self.tile_size or not band:
            return [self.tile_size] * len(band)
        if self.tile_sizes:
            return [*self.tile_sizes, *[_DEFAULT_SIZE] * len(band)][: len(band)]
        bytes_per_point = 8 * max(1, sum(op.name in ACCESS_OPS for op in band[0].walk()))
        points = min(self.cache_size, Int64(2**30)) * 1024 / bytes_per_point
        return [Int64(1) << max(int(points).bit_length() - 1, 0) // len(band)] * len(band)

    def _build_tiled_nest(self, loops: list[_TiledLoop]) -> Operation:
        """The original loops become the intra-tile loops."""
        tiles = [create_empty_loop(tiled.lower, tiled.upper, tiled.span) for tiled in loops]
        origins = [tile.body.args[0] for tile in tiles]
        inner, guard = loops[0].loop.clone(), _build_full_tile_if(loops, origins) if self.separate else None
        _restrict_to_tile(inner, loops, origins, is_partial=True)
        if guard:
            full_nest = loops[0].loop.clone()
            _restrict_to_tile(full_nest, loops, origins, is_partial=False)
            for nest in (full_nest, inner):
                guard.add_region(Region([Block(ops=[nest, Operation("affine.yield")])]))
            inner = guard
        for tile in reversed(tiles):
            tile.body.set_ops([inner, Operation("affine.yield")])
            inner = tile
        return inner


def _find_band(op: Operation) -> list[Operation]:
    """Return the longest perfect nest at `op` whose loops have no iter_args and mutually independent bounds."""
    band: list[Operation] = []
    while op.name == "affine.for" and not op.results and len(band) < _MAX_BAND_DEPTH:
        if any(loop.body.args[0] in op.operands for loop in band):
            break
        band.append(op)
        if len(op.body.ops) != 2:
            break
        op = op.body.ops[0]
    return band


def _plan_tiling(loop: Operation, size: Int64) -> _TiledLoop | None:
    """Return None unless the upper bound of every tile is guaranteed to fit in 64 bits."""
    lower, upper = affine.get_for_bounds(loop)
    span, lowers, uppers = try_mul(get_affine_step(loop), size), evaluate_bound(lower), evaluate_bound(upper)
    if span is None or span <= 0 or lowers is None or not all(map(is_total, upper.map.results)):
        return None
    is_safe = try_add(max(*uppers, *lowers), span) is not None if uppers else max(lowers) < _SAFE_BOUND and span < 2**31
    return _TiledLoop(loop, lower, upper, span) if is_safe else None


def _restrict_to_tile(loop: Operation, loops: list[_TiledLoop], origins: list[Value], *, is_partial: bool) -> None:
    for tiled, origin in zip(loops, origins, strict=True):
        upper = AffineBound(build_offset_map(tiled.span), [origin])
        if is_partial and not _is_evenly_tiled(tiled):
            old = tiled.upper.map
            inputs: list[Expr] = [*map(Dim, range(1, old.dims + 1)), *map(Sym, range(old.symbols))]
            results = (*upper.map.results, *(substitute(result, inputs, old.dims) for result in old.results))
            upper = AffineBound(AffineMap(old.dims + 1, old.symbols, results), [origin, *tiled.upper.operands])
        set_bounds(loop, AffineBound(build_offset_map(Int64(0)), [origin]), upper)
        loop = loop.body.ops[0]


def _is_evenly_tiled(tiled: _TiledLoop) -> bool:
    """Return whether all tiles are full. Bounds are reduced modulo `span` first, as their difference can overflow."""
    lowers, uppers = evaluate_bound(tiled.lower), evaluate_bound(tiled.upper)
    length = try_add(min(uppers) % tiled.span, -(max(lowers) % tiled.span)) if lowers and uppers else None
    return length is not None and length % tiled.span == 0


def _build_full_tile_if(loops: list[_TiledLoop], origins: list[Value]) -> Operation | None:
    """Return an `affine.if` without regions that is true for full tiles, or None if it is unnecessary or unsafe."""
    constraints: list[tuple[Expr, bool]] = []
    for index, tiled in enumerate(loops):
        if not _is_evenly_tiled(tiled):
            lowers, uppers = evaluate_bound(tiled.lower), evaluate_bound(tiled.upper)
            if not lowers or not uppers or any(abs(int(n)) >= _SAFE_BOUND for n in (*lowers, *uppers, tiled.span)):
                return None
            last_origin = int(min(uppers) - tiled.span)
            constraints.append((build_binary("+", build_binary("*", Dim(index), -1), last_origin), False))
    condition = IntegerSet(len(loops), 0, tuple(constraints))
    return Operation("affine.if", origins, (), {"condition": condition}) if constraints else None


def _is_permutable(band: list[Operation], context: Context) -> bool:
    """Return whether no dependence carried by a loop of `band` has a negative distance in a deeper loop."""
    if len(band) == 1:
        return True  # Tiling a single loop preserves its iteration order.
    effects = [*islice(iter_effects(band[0]), _MAX_ACCESSES + 1)]
    if len(effects) > _MAX_ACCESSES:
        return False
    accesses = {effect.op: build_access(effect.op, context) for effect in effects if effect.op.name in ACCESS_OPS}
    for first, second in product(effects, repeat=2):
        if first.memref is None or second.memref is None:
            return False
        if not (first.is_write or second.is_write) or not can_alias(first.memref, second.memref):
            continue
        is_comparable = first.memref is second.memref and has_plain_layout(first.memref)
        if not is_comparable or not {first.op, second.op} <= {*accesses} or is_defined_in(first.memref, band[0]):
            return False
        for depth in range(len(band)):
            for iv in (loop.body.args[0] for loop in band[depth + 1 :]):
                backward_step = {iv: 1, prime_id(iv): -1, ONE: -1}
                if has_dependence(accesses[first.op], accesses[second.op], band, depth, backward_step):
                    return False
    return True
