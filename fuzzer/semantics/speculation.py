"""The results of a pure op that a pass has hoisted to where its precondition fails."""

from collections.abc import Iterable

from fuzzer.dialects import get_op_schema
from fuzzer.ir.core import Operation
from fuzzer.ir.types import ShapedType, Type
from fuzzer.semantics.faults import UndefinedBehaviour
from fuzzer.semantics.integers import Kernel
from fuzzer.semantics.values import POISON, Datum, make_splat

# An op of these dialects that has no schema accesses memory only through a memref operand.
_PURE_PREFIXES = ("arith.", "math.", "index.", "ub.", "affine.", "scf.", "tensor.", "linalg.", "vector.", "tosa.")


def has_effects(ops: Iterable[Operation]) -> bool:
    """Return whether any of `ops`, or an op nested in one, may access memory or print."""
    return any(not _is_pure_on_values(op.name) or _takes_memref(op) for outer in ops for op in outer.walk())


def _is_pure_on_values(op_name: str) -> bool:
    if (schema := get_op_schema(op_name)) is None:
        return op_name.startswith(_PURE_PREFIXES)
    return schema.pure or schema.pure_on_tensors or op_name == "tensor.parallel_insert_slice"


def _takes_memref(op: Operation) -> bool:
    return any(value.type.startswith("memref") for value in op.operands)


def make_poison_results(op: Operation) -> list[Datum]:
    return [POISON if _lacks_static_shape(result.type) else make_splat(result.type, POISON) for result in op.results]


def _lacks_static_shape(type: Type) -> bool:
    """Return whether a poison value of `type` cannot be represented per element."""
    return isinstance(type, ShapedType) and (type.kind == "memref" or type.size is None)


def defer_undefined_behavior(run: Kernel, op: Operation, *, variadic: bool) -> Kernel:
    """Wrap `run` so that it returns poison instead of raising UndefinedBehaviour."""
    if _takes_memref(op):
        schema = get_op_schema(op.name)
        if schema.pure_on_tensors if schema else op.name.startswith("linalg."):
            return run

    def kernel(*operands: Datum) -> Datum:
        pairs = zip(op.operands, operands, strict=True)
        if not any(value is POISON and _lacks_static_shape(operand.type) for operand, value in pairs):
            try:
                return run(*operands)
            except UndefinedBehaviour as fault:
                if fault.op and op.name.startswith("linalg."):
                    raise  # An op in the body faulted, and MLIR does not hoist a linalg op with such a body.
        return make_poison_results(op) if variadic else make_poison_results(op)[0]

    return kernel
