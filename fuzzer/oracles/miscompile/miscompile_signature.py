"""Computes the signature of a miscompile, which must not depend on the code around the faulty op.

docs/wrong-results.md lists the forms of the signature.
"""

from collections.abc import Iterator, Sequence
from functools import partial

from fuzzer.case import Case, FailureKind, Pass, Pipeline, Program
from fuzzer.ir.attributes import DenseAttr
from fuzzer.ir.types import get_element_type
from fuzzer.oracles.miscompile.case_comparison import Miscompile
from fuzzer.oracles.miscompile.observations import ComparisonOptions
from fuzzer.oracles.miscompile.op_diff import count_op_names, find_rewritten_ops, select_signature_ops
from fuzzer.oracles.miscompile.op_isolation import collect_op_instances, get_elements, isolate_op
from fuzzer.oracles.miscompile.refinement_check import LOWERED, Difference, check_refinement
from fuzzer.semantics.values import Datum
from fuzzer.targets.profiles.mlir_passes import FOLDING_PASS
from fuzzer.targets.target import Target
from fuzzer.triage.signature import Signature

_FOLD = "fold"
_SPLAT_PREFIX = "splat of "
_CANONICALIZATION = Pipeline((Pass(FOLDING_PASS),))
_SINGLE_REWRITE = Pass(FOLDING_PASS, (("max-iterations", "1"), ("max-num-rewrites", "1")))
_MAX_REWRITES = 24

_make_signature = partial(Signature, FailureKind.WRONG_RESULT)


def format_title(signature: Signature) -> str:
    ops = " and ".join(signature.details)
    if signature.cause == _FOLD:
        return f"wrong result from folding {'a ' * ops.startswith(_SPLAT_PREFIX)}{ops}"
    if signature.cause == FOLDING_PASS and ops:
        return f"wrong result from canonicalizing {ops}"
    return f"wrong result from {signature.cause}{' on ' * bool(ops)}{ops}"


def matches_signature(case: Case, output: Program, signature: Signature) -> bool:
    """Whether `case` has the pass of `signature`, and has and changes its ops."""
    op_names, has_pass = signature.details, any(pass_.name == signature.cause for pass_ in case.pipeline.passes)
    if not op_names or not (has_pass or signature.cause in (_FOLD, FOLDING_PASS)):
        return has_pass
    if op_names[0].startswith(_SPLAT_PREFIX):
        constants = (prop for op in output.module.walk() for prop in op.props.values() if isinstance(prop, DenseAttr))
        return any(constant.type.element == op_names[0].removeprefix(_SPLAT_PREFIX) for constant in constants)
    before, after = count_op_names(case.program), count_op_names(output)
    return all(before[name] for name in op_names) and any(before[name] != after[name] for name in op_names)


def _compare_cases(
    cases: Sequence[Case], target: Target, options: ComparisonOptions
) -> Iterator[tuple[int, Program, Difference | None]]:
    """Yield the index, the output and the difference of each case that has an output."""
    for index, outcome in enumerate(target.run_cases(cases, output=True)):
        if outcome.output:
            comparison = check_refinement(cases[index], outcome.output, options)
            yield index, outcome.output, comparison if isinstance(comparison, Difference) else None


def _is_splat(value: Datum) -> bool:
    return len(set(map(repr, get_elements(value)))) == 1


def _blame_single_op(
    miscompile: Miscompile, removed_ops: set[str], target: Target, options: ComparisonOptions
) -> Signature | None:
    """Return a signature if one of `removed_ops` is also miscompiled in isolation."""
    pipeline, pass_name = miscompile.case.pipeline, miscompile.case.pipeline.passes[-1].name
    instances = collect_op_instances(miscompile.case.program, miscompile.difference.execution, removed_ops, options)
    # Each variant is a cause, a pipeline, and whether the operands are constants.
    variants = [(_FOLD, _CANONICALIZATION, True)] if FOLDING_PASS in target.passes else []
    variants += [(pass_name, pipeline, False)] + [(pass_name, pipeline, True)] * (pass_name != FOLDING_PASS)
    attempts = [
        (cause, instance, Case(isolate_op(instance, constant_operands=constant_operands), variant_pipeline))
        for cause, variant_pipeline, constant_operands in variants
        for instance in instances
    ]
    for index, _, difference in _compare_cases([case for *_, case in attempts], target, options):
        if difference:
            cause, instance, _ = attempts[index]
            expects_splat = all(
                map(_is_splat, (*instance.operands, *(item.value for item in difference.execution.observations)))
            )
            is_splat = all(_is_splat(item.value) for item in difference.actual_observations)
            if cause == _FOLD and expects_splat and not is_splat:
                return _make_signature(_FOLD, (_SPLAT_PREFIX + get_element_type(instance.op.result.type),))
            return _make_signature(cause, (instance.op.name,))
    return None


def _blame_first_wrong_rewrite(program: Program, target: Target, options: ComparisonOptions) -> Signature | None:
    """Run the canonicalizer with a limit of 0 to `_MAX_REWRITES` rewrites, and then without a limit."""
    option_names = {option.name for option in target.passes[FOLDING_PASS].options}
    counts = range(_MAX_REWRITES + 1 if option_names.issuperset(dict(_SINGLE_REWRITE.options)) else 1)
    pipelines = [*(Pipeline((_SINGLE_REWRITE,) * count) for count in counts), _CANONICALIZATION]
    initial = previous = program
    for index, output, difference in _compare_cases(
        [Case(program, pipeline) for pipeline in pipelines], target, options
    ):
        if difference:
            rewritten_ops = find_rewritten_ops(previous if index in counts else initial, output)
            return _make_signature(FOLDING_PASS, select_signature_ops(rewritten_ops))
        initial, previous = initial if index else output, output
    return None


def compute_signature(miscompile: Miscompile, target: Target, options: ComparisonOptions) -> Signature:
    """The case of `miscompile` must be standalone, and its last pass must be the first whose output is wrong."""
    case, blamed_pass = miscompile.case, miscompile.case.pipeline.passes[-1].name
    removed_ops = set(count_op_names(case.program) - count_op_names(miscompile.output))
    if check_refinement(case, miscompile.output, options) == LOWERED:
        return _make_signature(blamed_pass, select_signature_ops(removed_ops))
    if signature := _blame_single_op(miscompile, removed_ops, target, options):
        return signature
    if FOLDING_PASS in target.passes:
        # Many passes apply canonicalization patterns, and so reproduce the canonicalizer's bugs.
        results = _compare_cases([Case(case.program, _CANONICALIZATION)], target, options)
        is_same_result = (other and other.actual == miscompile.difference.actual for *_, other in results)
        if blamed_pass == FOLDING_PASS or any(is_same_result):
            signature = _blame_first_wrong_rewrite(case.program, target, options)
    return signature or _make_signature(blamed_pass)
