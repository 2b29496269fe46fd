"""Reductions, whose order is unspecified: the combining kinds, and the recognition of commutative regions."""

import math

from fuzzer.dialects.arith import ATOMIC_KINDS, INT_PREDICATES
from fuzzer.ir.core import Block, Operation, Value
from fuzzer.ir.types import FloatType, Type
from fuzzer.semantics import floats, integers
from fuzzer.semantics.faults import Unsupported
from fuzzer.semantics.integers import NO_FLAGS, Flags, Kernel
from fuzzer.semantics.machine import Machine
from fuzzer.semantics.props import get_flags, get_int
from fuzzer.semantics.rounding import get_float_format
from fuzzer.semantics.values import Datum, make_scalar, width_of

_INTEGER_KINDS = ("add", "mul", "and", "or", "xor", "maxs", "mins", "maxu", "minu")
_FLOAT_IDENTITIES = {
    "addf": 0.0,
    "mulf": 1.0,
    "maximumf": -math.inf,
    "minimumf": math.inf,
    "maxnumf": math.nan,
    "minnumf": math.nan,
}
_COMMUTATIVE_OPS = {
    *(f"arith.{kind}i" for kind in _INTEGER_KINDS),
    *(f"index.{kind}" for kind in _INTEGER_KINDS),
    *(f"arith.{kind}" for kind in _FLOAT_IDENTITIES),
}
# `arith::AtomicRMWKind` is printed as a number, and MLIR 22 renumbered it.
_MLIR19_ATOMIC_KINDS = (
    *("addf", "addi", "assign", "maximumf", "maxs", "maxu", "minimumf", "mins"),
    *("minu", "mulf", "muli", "ori", "andi", "maxnumf", "minnumf"),
)


def decode_atomic_kind(machine: Machine, code: int, element: Type) -> str:
    tables = (ATOMIC_KINDS,) if machine.options.has_mlir22_enums else (ATOMIC_KINDS, _MLIR19_ATOMIC_KINDS)
    candidates = {kind for table in tables for kind in table[code : code + 1]}
    matches = [kind for kind in candidates if kind == "assign" or kind.endswith("f") == isinstance(element, FloatType)]
    if len(matches) != 1:
        raise Unsupported("atomic kind that depends on the release")
    return matches[0]


def make_combiner(kind: str, element: Type, flags: Flags = NO_FLAGS) -> Kernel:
    """`kind` is an atomic kind or a `#vector.kind`."""
    if kind == "assign":
        return lambda old, new: new
    if isinstance(element, FloatType):
        return floats.make_binary_kernel(kind if kind.endswith("f") else f"{kind}f", get_float_format(element), flags)
    return integers.make_binary_kernel(kind.removesuffix("i"), width_of(element))


def get_identity(kind: str, element: Type) -> Datum:
    if kind in _FLOAT_IDENTITIES:
        return _FLOAT_IDENTITIES[kind]
    if kind == "assign":
        raise Unsupported("reduction by assignment")
    sign_bit = 1 << width_of(element) - 1
    return make_scalar(
        {"muli": 1, "andi": -1, "minu": -1, "maxs": -sign_bit, "mins": sign_bit - 1}.get(kind, 0), element
    )


def _find_users(block: Block, value: Value) -> list[Operation]:
    return [user for op in block.ops for user in op.walk() for operand in user.operands if operand is value]


def is_commutative_reduction(block: Block, accumulator: Value, result: Value) -> bool:
    """Return whether `result` combines `accumulator` with another value by a commutative, associative op."""
    op, users = result.owner, _find_users(block, accumulator)
    if result is accumulator:
        return len(users) == 1
    if not isinstance(op, Operation) or _find_users(block, result) != block.ops[-1:]:
        return False
    if op.name == "arith.select":  # A minimum or maximum, written as a comparison and a select.
        comparison = op.operands[0].owner
        return (
            isinstance(comparison, Operation)
            and comparison.name == "arith.cmpi"
            and INT_PREDICATES[get_int(comparison.props["predicate"])] not in ("eq", "ne")
            and users == [comparison, op]
            and _find_users(block, comparison.result) == [op]
            and set(comparison.operands) == set(op.operands[1:])
        )
    # With `nsw` or `nuw`, one order may overflow where another does not.
    return users == [op] and op.name in _COMMUTATIVE_OPS and not get_flags(op) & {"nsw", "nuw"}
