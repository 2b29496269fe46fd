"""Counts verdicts in a campaign's statistics."""

from corpus.stats import Stats
from fuzzer.case import ExitKind, Verdict


def count_execution(stats: Stats, verdict: Verdict) -> None:
    status, passes = verdict.outcome.status, verdict.case.pipeline.passes
    stats.executions += 1
    if status is ExitKind.REJECTED:
        return
    stats.valid += 1
    for pass_ in passes:
        stats.ran[pass_.name] += 1
    for name in verdict.outcome.changed_by:
        stats.changed[name] += 1
    if status is ExitKind.DECLINED and len(passes) == 1:
        stats.declined[passes[0].name] += 1


def count_comparison(stats: Stats, verdict: Verdict) -> None:
    if verdict.inconclusive:
        stats.inconclusive[verdict.inconclusive] += 1
    else:
        stats.compared_cases += 1
