"""Reassigns a reduced finding to the pass that most likely contains its bug.

Many passes share fold hooks and patterns, and a named pipeline contains whole passes. A bug in any of those would be
a finding for each pass that reaches it. After reassignment, those findings have one signature and are merged.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from fuzzer.case import RESOURCE_LIMIT_KINDS, Case, Failure, FailureKind, Mismatch, Pass, Program, Verdict
from fuzzer.oracles.oracle import Oracle
from fuzzer.targets.profiles.mlir_passes import FOLDING_PASS, PROPAGATING_PASS
from fuzzer.targets.profiles.mlir_verifier import IMPLICIT_DIALECTS
from fuzzer.targets.target import Target
from fuzzer.triage.comparisons import is_same_failure_in_other_pass
from fuzzer.triage.failure_info import parse_failure

_NON_CONSTANT_OP_DIALECT = re.compile(r'"(\w+)\.(?!constant")[\w.]+"\(')


def reassign_blame(verdict: Verdict, oracle: Oracle, pass_names: Sequence[str]) -> Verdict | None:
    """Return a confirmed verdict on the same failure, with one of `pass_names` in place of the blamed pass."""
    failure, case, target = verdict.failure, verdict.case, oracle.target
    if not failure or not failure.blamed_pass or failure.kind in RESOURCE_LIMIT_KINDS or not pass_names:
        return None
    *earlier_passes, last_pass = case.pipeline.passes
    if last_pass.name != failure.blamed_pass:
        return None
    pipelines = [
        replace(case.pipeline, passes=(*earlier_passes, anchored))
        for name in _select_candidate_passes(verdict, failure, target, pass_names)
        if (anchored := target.anchor_pass(Pass(name)))
    ]
    if target.passes[last_pass.name].is_pipeline and (expanded := target.expand_pipeline(case.pipeline)):
        pipelines.insert(0, expanded)
    if not (candidates := [replace(case, pipeline=pipeline) for pipeline in pipelines]):
        return None
    if failure.mismatch:
        return _find_same_wrong_value(failure.mismatch, candidates, oracle)
    return _find_same_failure(case, candidates, oracle)


def _select_candidate_passes(
    verdict: Verdict, failure: Failure, target: Target, pass_names: Sequence[str]
) -> list[str]:
    """Return the passes that outrank the blamed one: those that fold, then those named after the program's dialects."""
    blamed = verdict.case.pipeline.passes[-1]
    single_passes = sorted(name for name in pass_names if not target.passes[name].is_pipeline)
    info = parse_failure(verdict.outcome)
    # Without symbols, a crash in a fold hook has a unique signature only under the pass that does nothing else.
    is_unsymbolized = info and info.stack.frames and info.stack.is_unsymbolized
    folding_passes = (PROPAGATING_PASS, FOLDING_PASS) if is_unsymbolized else (FOLDING_PASS, PROPAGATING_PASS)
    ranking = [name for name in folding_passes if name in single_passes]
    is_pipeline = target.passes[blamed.name].is_pipeline
    # Two bugs often give the same wrong value on a small program, for example by running a zero-trip loop once.
    can_be_shared = is_pipeline or failure.kind is not FailureKind.WRONG_RESULT
    if can_be_shared and blamed.name in failure.signature:  # Otherwise the signature is the same under every pass.
        words = _get_dialect_words(verdict.case.program, target)
        ranking += [name for name in single_passes if words & set(name.partition("-to-")[0].split("-"))]
    if is_pipeline:
        ranking += single_passes
    # A pass that requires an option ranks below every pass that requires none.
    end_name = "" if blamed.options and blamed.name not in folding_passes else blamed.name
    return list(takewhile(lambda name: name != end_name, dict.fromkeys(ranking)))


def _get_dialect_words(program: Program, target: Target) -> set[str]:
    generic = target.reprint_program(program, generic=True)
    dialects = set(_NON_CONSTANT_OP_DIALECT.findall(generic.text)) if generic else set()
    return {word for dialect in dialects.difference(IMPLICIT_DIALECTS) or dialects for word in dialect.split("_")}


def _find_same_failure(case: Case, candidates: list[Case], oracle: Oracle) -> Verdict | None:
    infos = map(parse_failure, oracle.target.run_cases([case, *candidates]))
    if not (expected := next(infos)):
        return None
    for candidate, info in zip(candidates, infos, strict=True):
        if info and is_same_failure_in_other_pass(info, expected):
            verdict = oracle.confirm(candidate)
            if verdict.failure and verdict.failure.kind is expected.kind:
                return verdict
    return None


def _find_same_wrong_value(expected: Mismatch, candidates: list[Case], oracle: Oracle) -> Verdict | None:
    for screened in oracle.judge(candidates):
        if screened.failure and screened.failure.kind is FailureKind.WRONG_RESULT:
            verdict = oracle.confirm(screened.case)
            if verdict.failure and verdict.failure.mismatch and verdict.failure.mismatch.actual == expected.actual:
                return verdict
    return None
