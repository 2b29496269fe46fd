"""The ub dialect."""

from fuzzer.ir.core import Operation
from fuzzer.semantics.faults import UndefinedBehaviour
from fuzzer.semantics.machine import Machine
from fuzzer.semantics.meanings import runs
from fuzzer.semantics.values import POISON, Datum, make_splat


@runs("ub.poison")
def _run_poison(machine: Machine, op: Operation) -> Datum:
    return make_splat(op.result.type, POISON)


@runs("ub.unreachable")
def _run_unreachable(machine: Machine, op: Operation) -> None:
    raise UndefinedBehaviour("unreachable code is reached")
