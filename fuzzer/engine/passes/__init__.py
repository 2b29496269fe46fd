"""The registry of passes, keyed by their mlir-opt names."""

from fuzzer.engine.context import EnginePass
from fuzzer.engine.passes.canonicalize import Canonicalize
from fuzzer.engine.passes.cse import CSE
from fuzzer.engine.passes.inline import Inline
from fuzzer.engine.passes.licm import LoopInvariantCodeMotion
from fuzzer.engine.passes.lower_affine import LowerAffine
from fuzzer.engine.passes.pipelining import Pipelining
from fuzzer.engine.passes.scalrep import ScalarReplacement
from fuzzer.engine.passes.sccp import SCCP
from fuzzer.engine.passes.symbol_dce import SymbolDCE
from fuzzer.engine.passes.tile import Tile
from fuzzer.engine.passes.unroll import Unroll

_PASS_CLASSES: tuple[type[EnginePass], ...] = (
    Inline,
    SCCP,
    Canonicalize,
    CSE,
    SymbolDCE,
    LoopInvariantCodeMotion,
    ScalarReplacement,
    Unroll,
    Tile,
    LowerAffine,
    Pipelining,
)
PASSES = {pass_class.name: pass_class for pass_class in _PASS_CLASSES}
