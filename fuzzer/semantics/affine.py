"""The affine dialect."""

import math
from collections.abc import Callable, Sequence
from itertools import islice

from fuzzer.dialects.affine import is_disjoint
from fuzzer.ir.affine import AffineMap, IntegerSet, make_identity_map
from fuzzer.ir.core import Operation
from fuzzer.semantics.faults import UndefinedBehaviour, Unsupported
from fuzzer.semantics.floats import REASSOC
from fuzzer.semantics.indexing import fill_dynamic, get_strides
from fuzzer.semantics.integers import Kernel
from fuzzer.semantics.machine import Machine
from fuzzer.semantics.maps import compile_map
from fuzzer.semantics.meanings import planned, register_yields, runs, speculatable
from fuzzer.semantics.props import get_int, get_ints, group_operands
from fuzzer.semantics.reductions import decode_atomic_kind, get_identity, make_combiner
from fuzzer.semantics.scf import get_induction_range, iterate_parallel_points
from fuzzer.semantics.speculation import make_poison_results
from fuzzer.semantics.values import POISON, UNKNOWN, Datum, merge_indefinite, require_definite

register_yields("affine.yield")
speculatable("affine.delinearize_index", "affine.linearize_index")


def _find_extreme(select_extreme: Kernel, values: Sequence[Datum]) -> Datum:
    if len(values) == 1:
        return values[0]
    return select_extreme(values) if all(type(value) is int for value in values) else merge_indefinite(*values)


def _compile_map_prop(op: Operation, name: str = "map") -> Callable[[Sequence[Datum]], list[Datum]]:
    return compile_map(op.get_prop(name, AffineMap))


@planned("affine.apply")
def _plan_apply(machine: Machine, op: Operation) -> Kernel:
    apply = _compile_map_prop(op)
    return lambda *operands: apply(operands)[0]


@planned("affine.min", "affine.max")
def _plan_min_or_max(machine: Machine, op: Operation) -> Kernel:
    apply, select_extreme = _compile_map_prop(op), min if op.name == "affine.min" else max
    return lambda *operands: _find_extreme(select_extreme, apply(operands))


def _has_identity_map(op: Operation) -> bool:
    map = op.get_prop("map", AffineMap)
    return map == make_identity_map(map.dims)


@planned("affine.load")
def _plan_load(machine: Machine, op: Operation) -> Kernel:
    if _has_identity_map(op):
        return machine.memory.load
    apply, load = _compile_map_prop(op), machine.memory.load
    return lambda view, *operands: load(view, *apply(operands))


@planned("affine.store")
def _plan_store(machine: Machine, op: Operation) -> Kernel:
    if _has_identity_map(op):
        return machine.memory.store
    apply, store = _compile_map_prop(op), machine.memory.store
    return lambda value, view, *operands: store(value, view, *apply(operands))


def _count_map_inputs(op: Operation, name: str) -> int:
    map = op.get_prop(name, AffineMap)
    return map.dims + map.symbols


@planned("affine.for", variadic=True)
def _plan_for(machine: Machine, op: Operation) -> Kernel:
    lower = _compile_map_prop(op, "lowerBoundMap")
    upper = _compile_map_prop(op, "upperBoundMap")
    step = get_int(op.props["step"])
    lower_count = _count_map_inputs(op, "lowerBoundMap")
    bound_count = lower_count + _count_map_inputs(op, "upperBoundMap")
    body = op.body
    run = machine.get_iteration_runner(op)

    def run_loop(*operands: Datum) -> Sequence[Datum]:
        first, limit = _find_extreme(max, lower(operands)), _find_extreme(min, upper(operands[lower_count:]))
        if (first is POISON or limit is POISON) and machine.may_be_hoisted(op):
            return make_poison_results(op)
        carried: Sequence[Datum] = operands[bound_count:]
        for value in get_induction_range(first, limit, step):
            carried = run(body, (value, *carried))
        return carried

    return run_loop


@planned("affine.if", variadic=True)
def _plan_if(machine: Machine, op: Operation) -> Kernel:
    condition = op.props.get("condition") or op.attrs["condition"]
    if not isinstance(condition, IntegerSet):
        raise TypeError("the condition is not an integer set")
    apply = compile_map(AffineMap(condition.dims, condition.symbols, tuple(expr for expr, _ in condition.constraints)))

    def run_branch(*operands: Datum) -> list[Datum]:
        values = apply(operands)
        if POISON in values and machine.may_be_hoisted(op):
            return make_poison_results(op)
        pairs = zip([require_definite(value, "condition") for value in values], condition.constraints, strict=True)
        blocks = op.regions[0 if all(value == 0 if equal else value >= 0 for value, (_, equal) in pairs) else 1].blocks
        return machine.run_block(blocks[0]) if blocks else []

    return run_branch


@runs("affine.parallel", variadic=True)
def _run_parallel(machine: Machine, op: Operation, *operands: Datum) -> list[Datum]:
    def evaluate_bounds(side: str, select_extreme: Kernel, map_operands: Sequence[Datum]) -> list[Datum]:
        values = iter(_compile_map_prop(op, f"{side}BoundsMap")(map_operands))
        return [
            _find_extreme(select_extreme, [*islice(values, size)]) for size in get_ints(op.props[f"{side}BoundsGroups"])
        ]

    lower = evaluate_bounds("lower", max, operands)
    upper = evaluate_bounds("upper", min, operands[_count_map_inputs(op, "lowerBoundsMap") :])
    if POISON in lower + upper and machine.may_be_hoisted(op):
        return make_poison_results(op)
    kinds = [
        (decode_atomic_kind(machine, code, result.type), result.type)
        for code, result in zip(get_ints(op.props["reductions"]), op.results, strict=True)
    ]
    combiners = [make_combiner(kind, type, REASSOC) for kind, type in kinds]
    totals = [get_identity(kind, type) for kind, type in kinds]
    for point in iterate_parallel_points(machine, lower, upper, get_ints(op.props["steps"])):
        values = machine.run_block(op.body, point)
        totals = [combine(total, value) for combine, total, value in zip(combiners, totals, values, strict=True)]
    return totals


def _get_basis(op: Operation, dynamic: Sequence[Datum]) -> tuple[int, ...]:
    static = get_ints(op.props["static_basis"]) if "static_basis" in op.props else [None] * len(dynamic)
    basis = fill_dynamic(static, iter(dynamic))
    if min(basis, default=1) > 0 and math.prod(basis) >> 63:
        raise Unsupported("basis that overflows")
    return basis


@runs("affine.delinearize_index", variadic=True)
def _run_delinearize(machine: Machine, op: Operation, index: Datum, *dynamic: Datum) -> list[Datum]:
    basis, rank = _get_basis(op, dynamic), len(op.results)
    if min(basis, default=1) <= 0:
        raise UndefinedBehaviour("basis that is not positive")
    if type(index) is not int:
        return [merge_indefinite(index)] * rank
    if len(basis) == rank and not 0 <= index < math.prod(basis):
        return [UNKNOWN] * rank  # Fold hooks rely on the outer bound, but the lowering ignores it.
    digits = []
    for extent in reversed(basis[len(basis) - rank + 1 :]):
        index, digit = divmod(index, extent)
        digits.append(digit)
    return [index, *reversed(digits)]


@runs("affine.linearize_index")
def _run_linearize(machine: Machine, op: Operation, *operands: Datum) -> Datum:
    indices, dynamic = group_operands(op, operands)
    basis = _get_basis(op, dynamic)
    if any(type(index) is not int for index in indices):
        return merge_indefinite(*indices)
    has_outer_bound = len(basis) == len(indices)
    inner = basis[1:] if has_outer_bound else basis
    if is_disjoint(op) and not all(0 <= index < extent for index, extent in zip(indices[1:], inner, strict=True)):
        return POISON
    # Analyses may rely on the outer bound, yet even `disjoint` lets the first index be negative.
    if min(basis, default=1) <= 0 or (has_outer_bound and not 0 <= indices[0] < basis[0]):
        return UNKNOWN
    strides = get_strides((1, *inner))
    terms = [index * stride for index, stride in zip(indices, strides, strict=True)]
    return UNKNOWN if sum(map(abs, terms)) >> 63 else sum(terms)
