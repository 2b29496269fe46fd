"""Folds for `index`, which is 64 bits wide in the engine."""

from fuzzer.engine.context import Context
from fuzzer.engine.folds.arith import fold_comparison, fold_integer_binary, fold_signed_cast, fold_unsigned_cast
from fuzzer.engine.folds.rules import Constants, FoldResult, folds
from fuzzer.ir.core import Operation

_BINARY_OPS = "add sub mul and or xor mins maxs minu maxu divs divu rems remu ceildivs ceildivu floordivs shl shrs shru"

folds("index.casts")(fold_signed_cast)
folds("index.castu")(fold_unsigned_cast)


@folds(*(f"index.{name}" for name in _BINARY_OPS.split()))
def fold_binary(op: Operation, constants: Constants, context: Context) -> FoldResult:
    return fold_integer_binary(f"{op.name.removeprefix('index.')}i", op, constants)


@folds("index.cmp")
def fold_cmp(op: Operation, constants: Constants, context: Context) -> FoldResult:
    predicate = str(op.props["pred"]).removesuffix(">").split()[-1]
    return fold_comparison(predicate, op, constants, context)
