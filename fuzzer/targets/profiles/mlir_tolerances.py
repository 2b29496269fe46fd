"""The passes and options of upstream MLIR that are inexact or have a precondition."""

from fuzzer.targets.profiles.op_selectors import (
    FLOAT_TYPE_PATTERN,
    make_op_selector,
    select_aliased_argument_accesses,
    select_converted_type_ops,
    select_emulated_float_ops,
    select_index_dependent_ops,
    select_loop_reductions,
    select_memref_calls,
    select_returned_buffer_accesses,
    select_wide_integer_conversions,
)
from fuzzer.targets.profiles.pass_tolerance import PassTolerance
from fuzzer.targets.profiles.transform_scripts import INTERPRETER_PASS, select_unchecked_payload

TOLERANCES = (
    PassTolerance(
        ".*",
        "it makes `index` narrower than the interpreter's 64 bits",
        select_index_dependent_ops,
        option_pattern="index-bitwidth=(?!64$)",
    ),
    PassTolerance(
        "set-llvm-module-datalayout",
        "it sets a data layout that may differ from the host's",
        select_index_dependent_ops,
        option_pattern="data-layout",
    ),
    PassTolerance(
        "convert-vector-to-llvm",
        "it assumes an instruction set or an alignment that the program does not guarantee",
        make_op_selector(r"vector\.(?!print).*"),
        option_pattern="enable-|use-vector-alignment",
    ),
    PassTolerance(
        "convert-func-to-llvm",
        "bare pointers drop a memref's offset",
        select_memref_calls,
        option_pattern="use-bare-ptr",
    ),
    PassTolerance(
        "convert-math-to-llvm|convert-to-llvm",
        "it approximates `expm1` and `log1p` with catastrophic cancellation near zero",
        make_op_selector(r"math\.(expm1|log1p)"),
    ),
    PassTolerance(
        "math-expand-ops",
        "it approximates hyperbolic functions with catastrophic cancellation near zero",
        make_op_selector(r"math\.(a?sinh|a?tanh|acosh)"),
    ),
    PassTolerance(
        "math-expand-ops",
        "it approximates powers through `exp`, which multiplies the error in its argument",
        make_op_selector(r"math\.(exp2|powf|fpowi)"),
    ),
    PassTolerance(
        "convert-.*-to-spirv",
        "by default it computes in 32 bits where the target lacks a narrower type",
        make_op_selector(element_type_pattern=r"b?f16|f8\w+|[su]?i([2-9]|[12]\d|3[01])"),
    ),
    PassTolerance("tosa-narrow-.*", "it computes in a narrower type", select_converted_type_ops),
    PassTolerance(
        "arith-int-narrowing",
        "it assumes that `index` fits the widths that it is given",
        make_op_selector(r"arith\.index_cast(ui)?"),
    ),
    PassTolerance(
        "(arith|memref)-emulate-wide-int",
        "it assumes that `index` is no wider than the widest supported integer",
        make_op_selector(r"arith\.index_cast(ui)?"),
    ),
    PassTolerance(
        "buffer-results-to-out-params|ownership-based-buffer-deallocation|buffer-deallocation(-.*)?",
        "it assumes that a returned memref is a new buffer, which may be copied and which the caller owns",
        select_returned_buffer_accesses,
    ),
    PassTolerance(
        "ownership-based-buffer-deallocation|buffer-deallocation(-pipeline)?|promote-buffers-to-stack",
        "it requires a program without deallocations",
        make_op_selector(r".*\.(de|re)alloc"),
    ),
    PassTolerance(
        "one-shot-bufferize|eliminate-empty-tensors",
        "it does not support a program that is partly bufferized",
        make_op_selector(r"bufferization\.to_(tensor|memref|buffer)"),
    ),
    PassTolerance(
        "affine-(loop-(fusion|tile|unroll-jam|invariant-code-motion)|parallelize|scalrep|super-vectorize"
        "|data-copy-generate)|scf-parallel-loop-fusion",
        "dependence analysis assumes that a function's memref arguments do not alias",
        select_aliased_argument_accesses,
    ),
    PassTolerance("test-.*|.*-test", "a test pass may skip legality checks", lambda module, pass_: None),
    PassTolerance(
        INTERPRETER_PASS, "the script has a transform that does not check its legality", select_unchecked_payload
    ),
    PassTolerance(
        "affine-parallelize",
        "it reorders reductions",
        select_loop_reductions,
        option_pattern="parallel-reductions",
        rounding_only=True,
    ),
    PassTolerance(
        "affine-super-vectorize",
        "it reorders reductions",
        select_loop_reductions,
        option_pattern="vectorize-reductions",
        rounding_only=True,
    ),
    PassTolerance("affine-loop-unroll-jam", "it splits reductions", select_loop_reductions, rounding_only=True),
    PassTolerance(
        "math-expand-ops|convert-math-to-.*|convert-to-llvm",
        "it expands a function into several ops, each of which rounds",
        make_op_selector(r"math\.(fma|exp2|f?pow[fi]|rsqrt|cosh|tan)"),
        rounding_only=True,
    ),
    PassTolerance(
        "convert-vector-to-llvm|convert-to-llvm",
        "it emits `llvm.fmuladd`, which may round the product",
        make_op_selector(r"vector\.fma"),
        rounding_only=True,
    ),
    PassTolerance(
        "arith-emulate-wide-int",
        "it converts each half of an integer separately, which is exact only if the result is",
        select_wide_integer_conversions,
        rounding_only=True,
    ),
    PassTolerance(
        "arith-emulate-unsupported-floats",
        "it computes in another type, and marks the casts as removable",
        select_emulated_float_ops,
        rounding_only=True,
    ),
    PassTolerance(
        "math-extend-to-supported-types|math-legalize-to-f32",
        "it computes in another type, and marks the casts as removable",
        make_op_selector(r"math\..*", rf"(?!f64){FLOAT_TYPE_PATTERN}"),
        rounding_only=True,
    ),
)
