"""The fixes that `--revert` disables. Each is a guard or a correction in otherwise working code."""

from collections.abc import Iterable
from enum import StrEnum

from fuzzer.errors import ZerostepError


class Fix(StrEnum):
    ZERO_D_ACCESS_RELATION = "zero-d-access-relation"
    GLOBAL_LOAD_BOUNDS = "global-load-bounds"
    PIPELINE_ZERO_STEP = "pipeline-zero-step"
    PACK_ZERO_TILE = "pack-zero-tile"
    BOOL_SPLAT_MAP = "bool-splat-map"


FIX_DESCRIPTIONS = {
    Fix.ZERO_D_ACCESS_RELATION: "The access relation of a 0-d memref gets identifiers before it is aligned.",
    Fix.GLOBAL_LOAD_BOUNDS: "A load from a constant global folds only at indices that are in range.",
    Fix.PIPELINE_ZERO_STEP: "Pipelining skips a loop if its step is not positive.",
    Fix.PACK_ZERO_TILE: "linalg.pack keeps its padding if a tile size is zero.",
    Fix.BOOL_SPLAT_MAP: "A true splat is packed as the all-ones byte.",
}


def parse_fixes(names: Iterable[str]) -> frozenset[Fix]:
    """Parse the values of `--revert`. Each is a fix name, a comma-separated list of names, or `all`."""
    requested = {name for value in names for name in value.split(",")}
    if unknown := requested - {"all", *Fix}:
        raise ZerostepError(f"no fix named {min(unknown)!r}; --revert accepts all, {', '.join(Fix)}")
    return frozenset(fix for fix in Fix if fix in requested or "all" in requested)
