"""The passes of HEIR that are inexact or have a precondition."""

from fuzzer.targets.profiles.op_selectors import FLOAT_TYPE_PATTERN, make_op_selector
from fuzzer.targets.profiles.pass_tolerance import PassTolerance

TOLERANCES = (
    PassTolerance(
        "select-rewrite",
        "HEIR computes a select as `c * a + (1 - c) * b`, which is NaN if the unselected operand is not finite",
        make_op_selector(r"arith\.select", FLOAT_TYPE_PATTERN),
    ),
)
