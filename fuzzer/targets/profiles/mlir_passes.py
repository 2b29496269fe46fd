"""Facts about the passes of upstream MLIR."""

import re
from collections.abc import Iterable

from fuzzer.case import Pass, PassInfo

FOLDING_PASS = "canonicalize"
PROPAGATING_PASS = "sccp"  # It applies only fold hooks, to dead ops too.
COMMAND_RUNNING_PASS = "gpu-module-to-binary"  # Its options name programs to start.
STRIP_LOCATIONS_PASS = Pass("strip-debuginfo")
DUMP_PASS = Pass(
    "snapshot-op-locations", (("filename", "/dev/stderr"), ("print-op-generic", ""), ("print-local-scope", ""))
)

OP_WORDS_BY_PASS_WORD = {
    "loop": ("for", "parallel", "forall"),
    "buffer": ("memref", "alloc"),
    "bufferize": ("tensor", "linalg"),
    "mem2reg": ("alloca",),
    "sroa": ("alloca",),
    "sparsification": ("sparse",),
    "elementwise": ("arith", "generic"),
    "openacc": ("acc",),
    "openmp": ("omp",),
}
"""For a word in a pass name, the words in the names of the ops that such a pass transforms."""

# Passes that write files, start programs or wait for user input.
_SIDE_EFFECT_PASS = re.compile(
    r"snapshot|to-binary|to-cubin|to-hsaco|serialize|(^|-)(dump|link|preload|debugger|reduction-tree)(-|$)"
    r"|gpu-lower-to-\w+-pipeline"
)


def is_side_effect_free(info: PassInfo) -> bool:
    """Return whether the pass only affects the IR, judging by its name."""
    return not _SIDE_EFFECT_PASS.search(info.name)


def select_fuzzable_passes(passes: Iterable[PassInfo]) -> list[PassInfo]:
    """Return the passes to fuzz by default, which excludes MLIR's test passes and passes with side effects."""
    return [info for info in passes if is_side_effect_free(info) and "test" not in info.name.split("-")]
