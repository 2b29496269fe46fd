"""A status changes only on evidence that neither an outage nor chance can produce."""

import random
from contextlib import nullcontext
from dataclasses import dataclass, field
from itertools import product

import pytest

from corpus.finding import FindingStatus, ReplayStatus
from corpus.store import open_store
from fuzzer.campaign import health
from fuzzer.campaign.probe import probe_accepted_rules
from fuzzer.campaign.replay import ReplayOptions, replay_findings
from fuzzer.case import Case, ExitKind, Outcome, Pass, PassInfo, Pipeline, Program
from fuzzer.execution.limits import Limits
from fuzzer.oracles.oracle import Oracle
from fuzzer.targets.target import ActionTrace

CASE = Case(Program("module @trigger {}"), Pipeline((Pass("cse"),)))
COMPILED = Outcome(ExitKind.OUTPUT, Program('"builtin.module"() ({\n^bb0:\n}) : () -> ()\n'))
CRASHED = Outcome(ExitKind.CRASHED, signal="SIGSEGV")
INVALID = Outcome(ExitKind.INVALID_OUTPUT, log="input.mlir:1:1: error: 'a.b' op requires one result")
OUTAGES = {
    "empty": Outcome(ExitKind.OUTPUT, Program("")),
    "fail": Outcome(ExitKind.REJECTED, log="error: license server unreachable"),
    "segv": CRASHED,
    "sleep": Outcome(ExitKind.TIMED_OUT),
}


@dataclass
class CompilerState:
    compile_trigger: object  # Maps the limits to the outcome of CASE.
    version: str = "LLVM 1.0"
    outage: Outcome | None = None
    outage_runs: range = field(default_factory=lambda: range(0))
    run_count: int = 0


class FakeTarget:
    in_process = False
    dialects = None

    def __init__(self, state):
        self.state, self.limits, self.passes = state, Limits(), {"cse": PassInfo("cse")}

    @property
    def version(self):
        return self.state.version

    def query_version(self):
        return self.version

    def open_executor(self, **_):
        return nullcontext(self)

    def with_limits(self, limits):
        other = FakeTarget(self.state)
        other.limits = limits
        return other

    def build_command(self, pipeline):
        return ["fake-opt", *(step.flag for step in pipeline.passes)]

    def run_cases(self, cases, **_):
        return (self.run_case(case) for case in cases)

    def run_case(self, case, **_):
        self.state.run_count += 1
        if self.state.run_count - 1 in self.state.outage_runs:
            return self.state.outage
        return self.state.compile_trigger(self.limits) if case.pipeline.passes else COMPILED

    def trace_case(self, case, **_):
        return ActionTrace()


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setattr(health, "_RETRY_INTERVAL", 0)
    with open_store(tmp_path) as opened:
        opened.begin_run("fake-opt", "LLVM 1.0")
        yield opened


def record_finding(store, outcome, reproduction_rate=(4, 4)):
    target = FakeTarget(CompilerState(lambda _: outcome))
    finding, _ = store.record_failure(Oracle(target).confirm(CASE), target.build_command(CASE.pipeline))
    store.record_replay(finding.id, "LLVM 1.0", ReplayStatus.FAILS, update=True, reproduction_rate=reproduction_rate)
    return store.get_finding(finding.id)


def replay_finding(store, finding, state, **options):
    """Return the updated finding and the result. Each call starts from `finding` as given."""
    store.findings[finding.id] = finding
    (updated,) = replay_findings(store, [finding], FakeTarget(state), ReplayOptions(update=True, **options))
    return updated


@pytest.mark.parametrize("outage", OUTAGES)
@pytest.mark.parametrize("is_fixed", [False, True])
def test_an_outage_at_any_point_changes_no_status_or_version_entry(store, outage, is_fixed):
    finding = record_finding(store, CRASHED)
    if is_fixed:
        finding, _ = replay_finding(store, finding, CompilerState(lambda _: COMPILED))
        assert finding.last_change is FindingStatus.FIXED
    outcome, expected = (COMPILED, ReplayStatus.PASSES) if is_fixed else (CRASHED, ReplayStatus.FAILS)
    for start, length, quick in product(range(8), (1, 2, 5, 40), (False, True)):
        state = CompilerState(lambda _: outcome, "LLVM 2.0", OUTAGES[outage], range(start, start + length))
        updated, _ = replay_finding(store, finding, state, quick=quick)
        assert updated.last_change is finding.last_change, (start, length, quick)
        # An outage that only one run sees is indistinguishable from a rare failure.
        allowed = {expected, ReplayStatus.INCONCLUSIVE} if length <= 2 else {expected}
        assert updated.versions["LLVM 2.0"] in allowed, (start, length, quick)


@pytest.mark.parametrize("outage", OUTAGES)
def test_a_lasting_outage_is_an_error(store, outage):
    finding = record_finding(store, CRASHED)
    for start in range(3):
        state = CompilerState(lambda _: COMPILED, "LLVM 2.0", OUTAGES[outage], range(start, 10**9))
        with pytest.raises(health.OutageError, match="does not compile an empty module"):
            replay_finding(store, finding, state, outage_timeout=0)
        assert store.get_finding(finding.id) == finding


@pytest.mark.parametrize(
    ("failure", "probability", "reproduction_rate"),
    [
        (CRASHED, 0.4, (4, 4)),
        (CRASHED, 0.15, (1, 1)),
        (CRASHED, 0.1, (3, 20)),
        (CRASHED, 0.002, (1, 20)),
        (INVALID, 0.2, (1, 1)),
        (Outcome(ExitKind.TIMED_OUT), 0.2, (1, 1)),
        (Outcome(ExitKind.OUT_OF_MEMORY), 0.2, (1, 1)),
    ],
)
def test_a_flaky_finding_is_not_fixed_on_an_unchanged_compiler(store, failure, probability, reproduction_rate):
    finding, generator = record_finding(store, failure, reproduction_rate), random.Random(0)
    state = CompilerState(lambda _: failure if generator.random() < probability else COMPILED)
    for _ in range(30):
        finding, _ = replay_finding(store, finding, state, quick=True)
        assert finding.last_change is FindingStatus.NEW


@pytest.mark.parametrize(
    ("reproduction_rate", "version"), [((1, 1), "LLVM 1.0"), ((2, 20), "LLVM 1.0"), ((1, 20), "LLVM 2.0")]
)
def test_a_real_fix_and_its_regression_are_recorded(store, reproduction_rate, version):
    fixed, _ = replay_finding(
        store, record_finding(store, CRASHED, reproduction_rate), CompilerState(lambda _: COMPILED, version)
    )
    assert fixed.last_change is FindingStatus.FIXED
    store.begin_run("fake-opt", version)
    regressed, _ = replay_finding(store, fixed, CompilerState(lambda _: CRASHED, version))
    assert regressed.last_change is FindingStatus.REGRESSED


@pytest.mark.parametrize(
    ("status", "limit", "usage", "expected"),
    [
        (ExitKind.TIMED_OUT, "timeout", 9.5, ReplayStatus.INCONCLUSIVE),
        (ExitKind.TIMED_OUT, "timeout", 1, ReplayStatus.PASSES),
        (ExitKind.OUT_OF_MEMORY, "memory", 3 << 30, ReplayStatus.INCONCLUSIVE),
        (ExitKind.OUT_OF_MEMORY, "memory", 1 << 30, ReplayStatus.PASSES),
    ],
)
def test_a_case_just_below_its_limit_is_not_fixed(store, status, limit, usage, expected):
    state = CompilerState(lambda limits: Outcome(status) if usage > getattr(limits, limit) else COMPILED)
    assert replay_finding(store, record_finding(store, Outcome(status)), state)[1].status is expected


@pytest.mark.parametrize(
    ("stored", "options", "expected"),
    [
        (CRASHED, {"long_timeout": 90}, ReplayStatus.PASSES),
        (CRASHED, {"quick": True}, ReplayStatus.INCONCLUSIVE),
        (CRASHED, {}, ReplayStatus.DIFFERS),
        (Outcome(ExitKind.TIMED_OUT), {"long_timeout": 90}, ReplayStatus.FAILS),
    ],
)
def test_a_compile_of_21_seconds_is_a_hang_only_for_a_stored_hang_or_a_given_timeout(store, stored, options, expected):
    state = CompilerState(lambda limits: COMPILED if limits.timeout > 21 else Outcome(ExitKind.TIMED_OUT))
    assert replay_finding(store, record_finding(store, stored), state, **options)[1].status is expected


def test_a_short_outage_drops_no_generator_rule():
    expected = probe_accepted_rules(FakeTarget(CompilerState(None)))
    assert probe_accepted_rules(FakeTarget(CompilerState(None, outage=CRASHED, outage_runs=range(60)))) == expected


def test_a_replay_that_changes_no_status_runs_a_fixed_case_four_times(store):
    runs = []
    state = CompilerState(lambda limits: runs.append(limits) or COMPILED, "LLVM 2.0")
    ((_, result),) = replay_findings(store, [record_finding(store, CRASHED)], FakeTarget(state), ReplayOptions())
    assert (result.status, len(runs)) == (ReplayStatus.PASSES, 4)
