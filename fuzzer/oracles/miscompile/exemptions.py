"""Applies the pass tolerances to one case: which ops may round differently, and which are not compared."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from fuzzer.case import Case, Program
from fuzzer.ir.core import Operation
from fuzzer.ir.types import Type, get_element_type
from fuzzer.oracles.miscompile.op_diff import count_op_names
from fuzzer.oracles.miscompile.pass_tolerances import find_tolerances
from fuzzer.targets.profiles.transform_scripts import INTERPRETER_PASS, list_registered_passes

_TRANSCENDENTAL_OP = re.compile(r"math\.(a?(sin|cos|tan)h?|atan2|sincos|(exp|log|erf)\w*|cbrt|rsqrt|powf|fpowi)")
_BASIC_FLOAT_OP = re.compile(r"arith\.(add|sub|mul|div)f|math\.fma")


@dataclass(frozen=True, slots=True)
class Exemption:
    """A pass tolerance applied to one case."""

    reason: str
    ops: frozenset[Operation] | None  # Of the source or the output. None stands for every op that the pass changes.


def _apply_tolerances(case: Case, *, rounding_only: bool) -> Iterator[Exemption]:
    module, passes = case.program.module, [*case.pipeline.passes]
    if any(pass_.name == INTERPRETER_PASS for pass_ in passes):
        passes += list_registered_passes(module)
    for pass_ in passes:
        for tolerance in find_tolerances(pass_):
            if tolerance.rounding_only == rounding_only:
                ops = tolerance.select_ops(module, pass_)
                yield Exemption(f"{pass_.name}, {tolerance.reason}", None if ops is None else frozenset(ops))


def find_inexact_ops(case: Case, output: Program) -> frozenset[Operation]:
    """Return the source ops that may round differently, and the ops of `output` that may have replaced them."""
    selected: set[Operation] = set()
    for exemption in _apply_tolerances(case, rounding_only=True):
        selected.update(case.program.module.walk() if exemption.ops is None else exemption.ops)
    if not selected:
        return frozenset()
    names = {op.name for op in selected}.union(count_op_names(output) - count_op_names(case.program))
    return frozenset(selected.union(op for op in output.module.walk() if op.name in names))


def _find_float_casts(program: Program) -> dict[Operation, tuple[Type, Type]]:
    casts = (op for op in program.module.walk() if op.name in ("arith.truncf", "arith.extf"))
    return {op: (get_element_type(op.operands[0].type), get_element_type(op.result.type)) for op in casts}


def _infer_exemptions(source: Program, output: Program, inexact_ops: frozenset[Operation]) -> Iterator[Exemption]:
    """Exempt new float truncations and expanded transcendental functions, whose error MLIR does not bound."""
    source_casts = set(_find_float_casts(source).values())
    new_casts = frozenset(op for op, types in _find_float_casts(output).items() if types not in source_casts)
    if any(op.name == "arith.truncf" for op in new_casts - inexact_ops):
        yield Exemption("floats are rounded to another width", new_casts - inexact_ops)
    before, after = count_op_names(source), count_op_names(output)
    if any(map(_BASIC_FLOAT_OP.fullmatch, after - before)):
        for name in filter(_TRANSCENDENTAL_OP.fullmatch, before - after):
            ops = frozenset(op for op in source.module.walk() if op.name == name)
            yield Exemption(f"{name} became arithmetic", ops - inexact_ops)


def find_exemptions(case: Case, output: Program, inexact_ops: frozenset[Operation]) -> list[Exemption]:
    """Return the exemptions from comparison. `inexact_ops` is the result of `find_inexact_ops`."""
    declared, inferred = (
        _apply_tolerances(case, rounding_only=False),
        _infer_exemptions(case.program, output, inexact_ops),
    )
    return [exemption for exemption in (*declared, *inferred) if exemption.ops is None or exemption.ops]
