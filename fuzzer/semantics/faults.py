"""The exceptions that end a run without a result."""

from fuzzer.ir.core import Operation


class Fault(Exception):
    """`reason` is a short phrase that can be used as a key. `op` is the innermost op that was executing."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason
        self.op: Operation | None = None


class UndefinedBehaviour(Fault):
    """MLIR does not define the behavior of this run."""


class DataRace(UndefinedBehaviour):
    """Two iterations of a parallel loop access the same element, and at least one of them writes it."""


class OutOfFuel(Fault):
    """The run exceeded its step limit, so it is unknown whether it terminates."""


class Unsupported(Fault):
    """The op or type is unknown, a limit is reached, or MLIR's documentation does not specify the outcome."""


class AssertionFailed(Unsupported):
    """A `cf.assert` aborted the program. The behavior is defined, but the call has no result."""
