"""Folds for the ops of `math` whose results are exact."""

import math
from collections.abc import Callable

from fuzzer.engine.constants import to_unsigned
from fuzzer.engine.context import Context
from fuzzer.engine.folds.arith import fold_finite, get_width
from fuzzer.engine.folds.elementwise import map_values
from fuzzer.engine.folds.rules import Constants, FoldResult, folds
from fuzzer.ir.core import Operation

_FLOAT_OPS: dict[str, Callable[..., float]] = {
    "math.absf": abs,
    "math.copysign": math.copysign,
    "math.floor": lambda x: math.copysign(math.floor(x), x),
    "math.ceil": lambda x: math.copysign(math.ceil(x), x),
    "math.trunc": lambda x: math.copysign(math.trunc(x), x),
}
_INTEGER_OPS: dict[str, Callable[[int, int], int]] = {
    "math.absi": lambda w, x: abs(x),
    "math.ctpop": lambda w, x: to_unsigned(x, w).bit_count(),
    "math.ctlz": lambda w, x: w - to_unsigned(x, w).bit_length(),
    "math.cttz": lambda w, x: (x & -x).bit_length() - 1 if x else w,
}


@folds(*_FLOAT_OPS)
def fold_float(op: Operation, constants: Constants, context: Context) -> FoldResult:
    return fold_finite(_FLOAT_OPS[op.name], op, constants)


@folds(*_INTEGER_OPS)
def fold_integer(op: Operation, constants: Constants, context: Context) -> FoldResult:
    return map_values(lambda x: _INTEGER_OPS[op.name](get_width(op.result.type), x), constants, op.result.type)
