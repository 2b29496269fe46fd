"""The passes that lower a program of upstream dialects to the LLVM dialect."""

from collections.abc import Container

from fuzzer.case import Pipeline
from fuzzer.ir.core import Module
from fuzzer.ir.types import FunctionType, ShapedType

REQUIRED_LOWERING_PASS = "convert-func-to-llvm"
RUNNER_NAMES = ("mlir-runner", "mlir-cpu-runner")
RUNTIME_LIBRARIES = ("mlir_c_runner_utils", "mlir_runner_utils", "mlir_float16_utils")

# Each stage runs only if the program has an op or a type of one of its dialects, so that few passes can be at fault.
_STAGES = (
    (
        "tosa",
        "func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith{include-apply-rescale=true},tosa-to-tensor),"
        "tosa-to-scf",
    ),
    ("vector", "func.func(lower-vector-mask)"),
    ("tensor", "func.func(affine-expand-index-ops),lower-affine"),  # Affine loops over tensors do not bufferize.
    (
        "tensor",
        "convert-elementwise-to-linalg,convert-tensor-to-linalg,one-shot-bufferize{bufferize-function-boundaries "
        "allow-return-allocs-from-loops function-boundary-type-conversion=identity-layout-map}",
    ),
    ("tensor|bufferization", "convert-bufferization-to-memref"),
    ("tensor|linalg", "convert-linalg-to-loops"),
    ("vector", "func.func(lower-vector-multi-reduction),convert-vector-to-scf{full-unroll}"),
    ("tensor|memref", "expand-realloc,expand-strided-metadata,memref-expand"),
    ("affine", "func.func(affine-expand-index-ops)"),
    ("", "lower-affine,convert-scf-to-cf"),
    ("math|tosa|linalg", "convert-math-to-funcs,convert-math-to-llvm,convert-math-to-libm"),
    ("vector", "convert-vector-to-llvm"),
    (
        "",
        "arith-expand,finalize-memref-to-llvm,convert-index-to-llvm,convert-arith-to-llvm,convert-func-to-llvm,"
        "convert-cf-to-llvm,convert-ub-to-llvm,reconcile-unrealized-casts",
    ),
)


def build_lowering_pipeline(module: Module, available_passes: Container[str]) -> Pipeline:
    """A pass that is not in `available_passes` is skipped, since some passes were renamed between releases."""
    used = _collect_dialects(module)
    stages = (passes for dialects, passes in _STAGES if not dialects or used.intersection(dialects.split("|")))
    pipeline = Pipeline.parse(f"builtin.module({','.join(stages)})")
    return Pipeline(tuple(pass_ for pass_ in pipeline.passes if pass_.name in available_passes))


def splits_printed_integers(pipeline: Pipeline) -> bool:
    """Wide-integer emulation prints an integer as the vector of its halves."""
    return any(pass_.name.endswith("emulate-wide-int") for pass_ in pipeline.passes)


def _collect_dialects(module: Module) -> set[str]:
    """Return the dialects of the ops in `module`, and the kinds of its shaped types."""
    ops = module.walk()
    types = {value.type for op in ops for value in (*op.operands, *op.results)}
    for attribute in (value for op in ops for value in op.props.values() if isinstance(value, FunctionType)):
        types.update(attribute.inputs, attribute.results)
    types |= {type.element for type in types if isinstance(type, ShapedType)}
    return {op.name.partition(".")[0] for op in ops} | {type.kind for type in types if isinstance(type, ShapedType)}
