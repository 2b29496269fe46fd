"""Deduplication, confirmation and time slices, on a fake executor that advances a fake clock."""

import math

import pytest

from fuzzer.campaign.campaign_config import CampaignConfig
from fuzzer.campaign.case_evaluator import CaseEvaluator
from fuzzer.campaign.checkpoint import decode_checkpoint
from fuzzer.campaign.fuzz_task import FuzzTask
from fuzzer.campaign.fuzz_worker import FuzzWorker
from fuzzer.case import Case, ExitKind, FailureKind, Outcome, Pass, PassInfo, Pipeline, Program
from fuzzer.execution.cancellation import raise_if_cancelled
from fuzzer.scheduling.search_config import FuzzMode, SearchConfig
from fuzzer.targets.builtin import BuiltinTarget

PROGRAM = '"builtin.module"() ({\n  "a.op"() {count = 1000000} : () -> ()\n}) : () -> ()\n'
CASE = Case(Program(PROGRAM), Pipeline((Pass("cse"),)))
CRASH_LOG = "opt: a.cpp:1: void f(): Assertion `x > 0' failed.\n"
CRASH, SUCCESS = Outcome(ExitKind.CRASHED, log=CRASH_LOG, signal="SIGABRT"), Outcome(ExitKind.OUTPUT, Program(PROGRAM))
TIMEOUT = Outcome(ExitKind.TIMED_OUT)


class FakeTarget(BuiltinTarget):
    """Gives one outcome in batches and another in isolation, for every case that has a pass."""

    def __init__(self, batch_outcome, isolated_outcome=None, isolated_seconds=0.01):
        super().__init__()
        self.batch_outcome, self.isolated_outcome = batch_outcome, isolated_outcome or batch_outcome
        self.now, self.isolated_seconds, self.isolated_programs = 0.0, isolated_seconds, []

    def get_time(self):
        return self.now

    def open_executor(self, **options):
        return self

    def run_cases(self, cases, **options):
        for case in cases:
            self.now += 0.004
            yield self.batch_outcome if case.pipeline.passes else SUCCESS

    def run_case(self, case, **options):
        if not case.pipeline.passes:
            return SUCCESS
        self.isolated_programs.append(case.program.text)
        self.now += self.isolated_seconds
        raise_if_cancelled()
        return self.isolated_outcome


def create_config(target, mode=FuzzMode.CRASHES, passes_under_test=()):
    search = SearchConfig((PassInfo("cse"),), frozenset(), mode, frozenset(passes_under_test), seeds={PROGRAM: ()})
    return CampaignConfig(target, search)


def create_evaluator(target, **options):
    return CaseEvaluator(create_config(target, **options), target, target.get_time)


def triage_cases(evaluator, count=1):
    return [evaluator.triage_failure(verdict) for verdict in evaluator.evaluate_cases([CASE] * count, compare=False)]


def test_a_crash_is_confirmed_once_and_then_counted():
    evaluator = create_evaluator(target := FakeTarget(CRASH))
    assert triage_cases(evaluator) == [True]
    isolated_run_count = len(target.isolated_programs)
    assert triage_cases(evaluator, 4) == [False] * 4
    (confirmed,) = evaluator.result.failures
    assert (confirmed.verdict.failure.blamed_pass, len(target.isolated_programs)) == ("cse", isolated_run_count)
    assert evaluator.result.occurrence_counts == {confirmed.dedup_key: 4}
    assert (evaluator.result.stats.executions, evaluator.result.stats.failed) == (5, {"cse": 5})


def test_a_crash_that_occurs_only_in_batches_is_retried_with_exponential_backoff():
    evaluator = create_evaluator(target := FakeTarget(CRASH, SUCCESS))
    assert not any(triage_cases(evaluator, 64))
    assert (evaluator.result.failures, len(target.isolated_programs)) == ([], 7)


def test_the_confirmation_timeout_grows_for_a_slow_compiler():
    evaluator = create_evaluator(FakeTarget(CRASH, isolated_seconds=4))
    first, *later = triage_cases(evaluator, 16)
    assert (first, sum(later)) == (False, 1)


@pytest.mark.parametrize("options", [{"mode": FuzzMode.WRONG_RESULTS}, {"passes_under_test": ["inline"]}])
def test_a_failure_out_of_scope_is_not_confirmed(options):
    assert triage_cases(create_evaluator(target := FakeTarget(CRASH), **options)) == [False]
    assert target.isolated_programs == []


def test_a_hang_is_confirmed_within_its_budget_and_without_large_integers():
    evaluator = create_evaluator(target := FakeTarget(TIMEOUT))
    assert triage_cases(evaluator) == [False]
    evaluator.run_deferred_checks(math.inf)
    target.now = 100
    evaluator.run_deferred_checks(deadline=target.now + target.limits.timeout)
    assert evaluator.result.failures == []
    evaluator.run_deferred_checks(math.inf)
    (confirmed,) = evaluator.result.failures
    assert confirmed.verdict.failure.kind is FailureKind.HANG
    assert "count = 6}" in confirmed.verdict.case.program.text


def test_a_slow_case_that_terminates_is_inconclusive():
    evaluator = create_evaluator(target := FakeTarget(TIMEOUT))
    triage_cases(evaluator)
    target.now, target.batch_outcome = 100, SUCCESS
    evaluator.run_deferred_checks(math.inf)
    assert (evaluator.result.failures, evaluator.result.stats.inconclusive) == ([], {"slow, but ends": 1})


def run_task(target, remaining_seconds=60, blamed_passes=(), **options):
    worker = FuzzWorker(create_config(target), "0", target.get_time)
    return worker.run_task(FuzzTask("id", "0", remaining_seconds, dict(blamed_passes), **options))


def test_a_task_lasts_one_time_slice_and_returns_a_requested_checkpoint():
    result = run_task(target := FakeTarget(SUCCESS), needs_checkpoint=True)
    assert 1 <= target.now < 2.1
    assert result.stats.executions == round(target.now / 0.004)
    assert PROGRAM in decode_checkpoint(result.checkpoint).loops["crashes"].programs


def test_a_task_shortly_before_the_deadline_completes_cases():
    assert run_task(FakeTarget(SUCCESS), remaining_seconds=0.05).stats.executions == 11


def test_only_a_failure_that_the_coordinator_lacks_ends_a_task_early():
    (confirmed,) = run_task(target := FakeTarget(CRASH)).failures
    assert target.now < 0.5
    result = run_task(target := FakeTarget(CRASH), blamed_passes={confirmed.dedup_key: "cse"})
    assert (result.failures, result.occurrence_counts) == ([], {confirmed.dedup_key: result.stats.executions})
    assert target.now >= 1
