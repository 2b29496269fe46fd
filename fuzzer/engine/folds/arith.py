"""Folds for `arith`. Integer operands are signed and results wrap. Undefined behavior is never folded."""

import math
import operator
from collections.abc import Callable
from functools import partial

from fuzzer.dialects.arith import INT_PREDICATES
from fuzzer.engine.constants import is_foldable, read_elements, read_integer, to_unsigned
from fuzzer.engine.context import Context
from fuzzer.engine.folds.elementwise import make_constant, map_to_bits, map_values
from fuzzer.engine.folds.rules import Constants, FoldResult, folds
from fuzzer.ir.attributes import IntAttr
from fuzzer.ir.core import Operation
from fuzzer.ir.types import IntegerType, ShapedType, Type, get_element_type

_IntegerFunction = Callable[[int, int, int], int | None]  # Takes the bit width and two operands.


def _divide_truncating(a: int, b: int) -> int:
    return a // b if (a < 0) == (b < 0) else -(-a // b)


def _wrap_signed_div(divide: Callable[[int, int], int]) -> _IntegerFunction:
    return lambda w, a, b: None if b == 0 or (b == -1 and a == -(1 << w - 1)) else divide(a, b)


def _wrap_unsigned_div(divide: Callable[[int, int], int]) -> _IntegerFunction:
    return lambda w, a, b: divide(to_unsigned(a, w), to_unsigned(b, w)) if b else None


def _wrap_shift(shift: _IntegerFunction) -> _IntegerFunction:
    return lambda w, a, b: shift(w, a, to_unsigned(b, w)) if to_unsigned(b, w) < w else None


_INTEGER_OPS: dict[str, _IntegerFunction] = {
    "addi": lambda w, a, b: a + b,
    "subi": lambda w, a, b: a - b,
    "muli": lambda w, a, b: a * b,
    "andi": lambda w, a, b: a & b,
    "ori": lambda w, a, b: a | b,
    "xori": lambda w, a, b: a ^ b,
    "minsi": lambda w, a, b: min(a, b),
    "maxsi": lambda w, a, b: max(a, b),
    "minui": lambda w, a, b: min(to_unsigned(a, w), to_unsigned(b, w)),
    "maxui": lambda w, a, b: max(to_unsigned(a, w), to_unsigned(b, w)),
    "divsi": _wrap_signed_div(_divide_truncating),
    "remsi": _wrap_signed_div(lambda a, b: a - b * _divide_truncating(a, b)),
    "floordivsi": _wrap_signed_div(operator.floordiv),
    "ceildivsi": _wrap_signed_div(lambda a, b: -(-a // b)),
    "divui": _wrap_unsigned_div(operator.floordiv),
    "remui": _wrap_unsigned_div(operator.mod),
    "ceildivui": _wrap_unsigned_div(lambda a, b: -(-a // b)),
    "shli": _wrap_shift(lambda w, a, b: a << b),
    "shrsi": _wrap_shift(lambda w, a, b: a >> b),
    "shrui": _wrap_shift(lambda w, a, b: to_unsigned(a, w) >> b),
}
_COMMUTATIVE = {"addi", "muli", "andi", "ori", "xori", "minsi", "maxsi", "minui", "maxui"}
_IDEMPOTENT = {"andi", "ori", "minsi", "maxsi", "minui", "maxui"}
# The right identity element of each op. `_ABSORBING` has the right operand that is itself the result.
_IDENTITY = {
    **dict.fromkeys(("addi", "subi", "ori", "xori", "maxui", "shli", "shrsi", "shrui"), 0),
    **dict.fromkeys(("muli", "divsi", "divui", "floordivsi", "ceildivsi", "ceildivui"), 1),
    **dict.fromkeys(("andi", "minui"), -1),
}
_ABSORBING = {"muli": 0, "andi": 0, "minui": 0, "ori": -1, "maxui": -1}
_COMPARATORS: dict[str, Callable[[float, float], bool]] = {
    name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")
}
_FLOAT_OPS: dict[str, Callable[..., float]] = {
    "addf": operator.add,
    "subf": operator.sub,
    "mulf": operator.mul,
    "divf": lambda a, b: a / b if b else math.nan,
    "negf": operator.neg,
    "extf": float,
    "truncf": float,
}


def get_width(type: Type) -> int:
    element = get_element_type(type)
    return element.width if isinstance(element, IntegerType) else 0


def _make_splat(number: int, type: Type) -> FoldResult:
    has_static_size = not isinstance(type, ShapedType) or bool(type.size)
    return make_constant([number], type) if has_static_size and is_foldable(get_element_type(type)) else None


def fold_integer_binary(name: str, op: Operation, constants: Constants) -> FoldResult:
    (left, right), (left_constant, right_constant), type = op.operands, constants, op.results[0].type
    if left_constant is not None and right_constant is not None:
        return map_values(partial(_INTEGER_OPS[name], get_width(type)), constants, type)
    if left is right:
        return left if name in _IDEMPOTENT else _make_splat(0, type) if name in ("subi", "xori") else None
    if left_constant is not None and name in _COMMUTATIVE:
        left, right, right_constant = right, left, left_constant
    if right_constant is None or (numbers := read_elements(right_constant)) is None:
        return None
    return left if numbers == (_IDENTITY.get(name),) else right if numbers == (_ABSORBING.get(name),) else None


@folds(*(f"arith.{name}" for name in _INTEGER_OPS))
def fold_integer(op: Operation, constants: Constants, context: Context) -> FoldResult:
    return fold_integer_binary(op.name.removeprefix("arith."), op, constants)


def fold_comparison(predicate: str, op: Operation, constants: Constants, context: Context) -> FoldResult:
    compare, width = _COMPARATORS[predicate[-2:]], get_width(op.operands[0].type)

    def compare_elements(a: int, b: int) -> bool:
        return compare(to_unsigned(a, width), to_unsigned(b, width)) if predicate[0] == "u" else compare(a, b)

    folded = map_to_bits(compare_elements, constants, op.result.type, context)
    return _make_splat(compare(0, 0), op.result.type) if folded is None and op.operands[0] is op.operands[1] else folded


@folds("arith.cmpi")
def fold_cmpi(op: Operation, constants: Constants, context: Context) -> FoldResult:
    return fold_comparison(INT_PREDICATES[op.get_prop("predicate", IntAttr).value], op, constants, context)


@folds("arith.trunci")
def fold_trunci(op: Operation, constants: Constants, context: Context) -> FoldResult:
    type, source = op.result.type, op.operands[0].owner
    if isinstance(source, Operation) and source.name in ("arith.extsi", "arith.extui") and constants[0] is None:
        return source.operands[0] if source.operands[0].type == type else None
    return map_to_bits(int, constants, type, context) if get_width(type) == 1 else map_values(int, constants, type)


@folds("arith.extsi", "arith.index_cast")
def fold_signed_cast(op: Operation, constants: Constants, context: Context) -> FoldResult:
    return map_values(int, constants, op.result.type)


@folds("arith.extui", "arith.index_castui")
def fold_unsigned_cast(op: Operation, constants: Constants, context: Context) -> FoldResult:
    return map_values(partial(to_unsigned, width=get_width(op.operands[0].type)), constants, op.result.type)


@folds("arith.sitofp", "arith.uitofp")
def fold_to_float(op: Operation, constants: Constants, context: Context) -> FoldResult:
    def convert_element(number: int) -> float | None:
        number = to_unsigned(number, get_width(op.operands[0].type)) if op.name == "arith.uitofp" else number
        return float(number) if abs(number) <= 2**53 else None  # A larger value would be rounded twice.

    return map_values(convert_element, constants, op.result.type)


def fold_finite(function: Callable[..., float], op: Operation, constants: Constants) -> FoldResult:
    """Fold float arithmetic on finite values only. A double has enough bits that rounding twice adds no error."""

    def compute_element(*operands: float) -> float | None:
        result = function(*operands) if all(map(math.isfinite, operands)) else math.nan
        return result if math.isfinite(result) else None

    return map_values(compute_element, constants, op.result.type)


@folds(*(f"arith.{name}" for name in _FLOAT_OPS))
def fold_float(op: Operation, constants: Constants, context: Context) -> FoldResult:
    if constants[0] is None or "roundingmode" in op.props:
        return None
    return fold_finite(_FLOAT_OPS[op.name.removeprefix("arith.")], op, constants)


@folds("arith.select")
def fold_select(op: Operation, constants: Constants, context: Context) -> FoldResult:
    _, true_value, false_value = op.operands
    condition = read_integer(constants[0])
    if condition is None:
        return true_value if true_value is false_value else None
    return true_value if condition else false_value
