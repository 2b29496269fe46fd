"""Determines the op on which each pass runs, from the tool's diagnostics when the pass is scheduled on a module."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from fuzzer.case import Case, ExitKind, Outcome, Pass, Pipeline, Program

_RESTRICTED = re.compile(r"restricted to '([\w.]+)'")
_UNSCHEDULED = re.compile(r"unable to schedule pass|trying to schedule")
# A pass on an interface names no op, so each of these is tried. The program loads the op, as the check requires.
_ANCHOR_PROGRAMS = {
    "func.func": "func.func @f() { return }",
    "gpu.module": "gpu.module @m { }",
    "llvm.func": "llvm.func @f() { llvm.return }",
    "spirv.module": "spirv.module Logical GLSL450 { }",
}
_PARENTS = {"gpu.func": ("gpu.module",), "spirv.func": ("spirv.module",)}


@dataclass(frozen=True, slots=True)
class Anchor:
    implicit: tuple[str, ...] = ()  # The nesting of the pass when it is given as a flag.
    effective: tuple[str, ...] | None = ()  # The nesting in which it finds ops. None if it cannot be scheduled.


def probe_anchors(names: Sequence[str], run_cases: Callable[[list[Case]], list[Outcome]]) -> dict[str, Anchor]:
    """`run_cases` must not add anchors to the pipelines."""
    anchors: dict[str, Anchor] = {}
    interface_passes: list[str] = []
    for name, outcome in zip(names, run_cases([create_probe_case("", Pass(name)) for name in names]), strict=True):
        if match := _RESTRICTED.search(outcome.log):
            anchors[name] = Anchor((match[1],), (*_PARENTS.get(match[1], ()), match[1]))
        elif _UNSCHEDULED.search(outcome.log):
            anchors[name] = Anchor(effective=None)
            interface_passes.append(name)
        else:
            anchors[name] = Anchor()
    trials = [Pass(name, anchor=(op_name,)) for name in interface_passes for op_name in _ANCHOR_PROGRAMS]
    cases = [create_probe_case(_ANCHOR_PROGRAMS[trial.anchor[0]], trial) for trial in trials]
    for trial, outcome in zip(trials, run_cases(cases), strict=True):
        if outcome.status is not ExitKind.REJECTED and anchors[trial.name].effective is None:
            anchors[trial.name] = Anchor(effective=trial.anchor)
    return anchors


def create_probe_case(text: str, pass_: Pass) -> Case:
    """The pass is nested under a module that does not exist, so it is scheduled but cannot run or crash."""
    return Case(Program(text), Pipeline((replace(pass_, anchor=("builtin.module", *pass_.anchor)),)))
