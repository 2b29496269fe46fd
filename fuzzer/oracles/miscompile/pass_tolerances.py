"""The registry of pass tolerances: the passes and options that are inexact or have a precondition."""

import re

from fuzzer.case import Pass
from fuzzer.errors import ZerostepError
from fuzzer.targets.profiles import heir_tolerances, mlir_tolerances
from fuzzer.targets.profiles.op_selectors import FLOAT_TYPE_PATTERN, make_op_selector, select_converted_type_ops
from fuzzer.targets.profiles.pass_tolerance import OpSelector, PassTolerance

_ARITHMETIC_OPS = r"arith\.(?!constant|select).*|math\..*|vector\.(fma|contract|outerproduct|scan|\w*reduction)"

_TOLERANCES = [
    *mlir_tolerances.TOLERANCES,
    *heir_tolerances.TOLERANCES,
    PassTolerance(
        r".*\b(b?f|i)\d+(-\w+)?-to-(b?f|i)\d+\b.*",
        "its name indicates that it computes in another width",
        select_converted_type_ops,
    ),
    PassTolerance(
        r".*\b(fast|slow|unsafe|relaxed|approx\w*)\b.*",
        "its name indicates that it trades exactness for speed",
        make_op_selector(_ARITHMETIC_OPS, FLOAT_TYPE_PATTERN),
    ),
]


def register_tolerance(
    passes: str, reason: str, *, ops: str | OpSelector, option: str = "", rounding_only: bool = False
) -> None:
    """Allow the passes whose names match `passes` to change the values that depend on `ops`.

    `passes`, `option` and a string `ops` are regular expressions. docs/wrong-results.md describes each parameter.
    """
    for parameter, pattern in {"passes": passes, "option": option, "ops": "" if callable(ops) else ops}.items():
        try:
            re.compile(pattern)
        except (re.PatternError, TypeError) as error:
            message = f"register_tolerance: {parameter}={pattern!r} is not a regular expression: {error}"
            raise ZerostepError(message) from None
    selector = ops if callable(ops) else make_op_selector(ops)
    _TOLERANCES.append(PassTolerance(passes, reason, selector, option, rounding_only))


def find_tolerances(pass_: Pass) -> list[PassTolerance]:
    return [tolerance for tolerance in _TOLERANCES if tolerance.is_applicable(pass_)]
