"""Replaces the results of the ops that a tolerance covers with `UNKNOWN`, which the interpreter propagates."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from fuzzer.ir.core import Operation
from fuzzer.semantics.faults import Unsupported
from fuzzer.semantics.memory import Buffer, View
from fuzzer.semantics.speculation import has_effects
from fuzzer.semantics.values import POISON, UNKNOWN, Datum, Shaped

_INDEPENDENT_OF_CONTENTS = ("memref.dim", "memref.rank", "func.call", "func.call_indirect")


def mask_value(value: Datum) -> Datum:
    if isinstance(value, Shaped):
        return Shaped(value.shape, [*map(mask_value, value.elements)])
    return value if isinstance(value, View) or value is POISON else UNKNOWN


@dataclass(frozen=True, slots=True)
class Mask:
    """A per-op interpreter callback. A buffer that a masked op accesses stays masked until the call ends."""

    ops: frozenset[Operation]
    buffers: set[Buffer] = field(default_factory=set)

    def __call__(self, op: Operation, operands: Sequence[Datum], results: Sequence[Datum]) -> Sequence[Datum]:
        buffers = {value.buffer for value in (*operands, *results) if isinstance(value, View)}
        is_masked = op in self.ops
        if op.regions and not op.name.startswith("linalg."):
            if op.name == "vector.mask":  # The interpreter does not call back for the op in its region.
                is_masked = not self.ops.isdisjoint(op.walk()) or (bool(self.buffers) and has_effects([op]))
            if is_masked and has_effects([op]):
                raise Unsupported("unspecified side effects")
        elif op.name not in _INDEPENDENT_OF_CONTENTS:
            is_masked = is_masked or not self.buffers.isdisjoint(buffers)
        if not is_masked:
            return results
        self.buffers.update(buffers)
        return [*map(mask_value, results)]
