"""The guided search on a fake compiler, whose executions advance a fake clock."""

import math
from collections import Counter

import pytest

from fuzzer.case import Case, ExitKind, Failure, FailureKind, Outcome, Pass, PassInfo, Pipeline, Program, Verdict
from fuzzer.feedback import registry
from fuzzer.feedback.program_input import ProgramInput
from fuzzer.feedback.protocol import Execution, Feature, PerPassFeedback
from fuzzer.generators.choices import Choices
from fuzzer.generators.programs import RULES
from fuzzer.scheduling.fuzz_loop import FuzzLoop
from fuzzer.scheduling.fuzzing_strategies import GuidedStrategy
from fuzzer.scheduling.search_config import FuzzMode, SearchConfig
from fuzzer.scheduling.state import SearchState

SAFE_RULE_NAMES = frozenset([rule.name for rule in RULES if rule.dialect == "index" and rule.safe][:2])


def create_program(*op_names):
    ops = "".join(f'  %{index} = "{name}"() : () -> i32\n' for index, name in enumerate(op_names))
    return f'"builtin.module"() ({{\n{ops}}}) : () -> ()\n'


def lower_high_ops(pass_name, text):
    return Outcome(ExitKind.OUTPUT, Program(text.replace("a.high", "b.low") if pass_name == "lower" else text))


class FakeEvaluator:
    """Runs the first pass of each case with `compile_program(pass_name, text)`."""

    def __init__(self, compile_program=lower_high_ops, case_seconds=0.01):
        self.compile_program, self.case_seconds = compile_program, case_seconds
        self.now, self.batches, self.case_counts, self.changes = 0.0, [], Counter(), Counter()

    def get_time(self):
        return self.now

    def evaluate_cases(self, cases, *, compare):
        self.now += self.case_seconds * len(cases)
        self.batches.append(cases)
        self.case_counts[compare] += len(cases)
        outcomes = [self.compile_program(case.pipeline.passes[0].name, case.program.text) for case in cases]
        crash = Failure(FailureKind.CRASH, "key")
        return [
            Verdict(case, outcome, crash if outcome.status is ExitKind.CRASHED else None)
            for case, outcome in zip(cases, outcomes, strict=True)
        ]

    def triage_failure(self, verdict):
        return False

    def get_blamed_pass(self, failure):
        return None

    def record_change(self, pass_name):
        self.changes[pass_name] += 1


def create_loop(evaluator, pass_names=("lower", "idle"), seed=0, seeds=None, **options):
    seeds = seeds or {create_program(name): () for name in ("a.high", "a.other")}
    config = SearchConfig(tuple(map(PassInfo, pass_names)), frozenset(), seeds=seeds, **options)
    return FuzzLoop(config, evaluator, Choices.from_seed(seed), evaluator.get_time, ub_free=False)


def run_batches(loop, count, deadline=math.inf):
    for _ in range(count):
        loop.run_batch(deadline)
    return loop


def list_features(state, pass_name):
    return {feature.name for *_, feature in state.passes[pass_name].inputs}


def test_the_seed_determines_the_cases():
    def record_cases(seed):
        run_batches(create_loop(evaluator := FakeEvaluator(), seed=seed), 4)
        return [(case.program.text, case.pipeline) for batch in evaluator.batches for case in batch]

    assert record_cases(1) == record_cases(1) != record_cases(2)


def test_the_batch_size_starts_small_and_doubles():
    run_batches(create_loop(evaluator := FakeEvaluator()), 5)
    assert list(map(len, evaluator.batches)) == [11, 22, 44, 88, 176]


def test_the_first_batch_has_every_pass_under_test():
    evaluator = FakeEvaluator()
    run_batches(create_loop(evaluator, "abcdef", passes_under_test=frozenset("ace")), 1)
    assert Counter(case.pipeline.passes[0].name for case in evaluator.batches[0]) == dict.fromkeys("ace", 4)


def test_the_batches_of_a_slow_compiler_end_before_the_deadline():
    loop = create_loop(evaluator := FakeEvaluator(case_seconds=0.1))
    while evaluator.now < 28:
        loop.run_batch(deadline=30)
    assert evaluator.now <= 30


def test_an_output_joins_the_corpus_and_its_changes_are_credited_to_its_pass():
    state = run_batches(create_loop(evaluator := FakeEvaluator()), 5).save_state()
    assert (list_features(state, "lower"), list_features(state, "idle")) == ({"-a.high", "+b.low"}, set())
    assert set(evaluator.changes) == {"lower"}
    assert any("b.low" in case.program.text for case in evaluator.batches[-1])


def test_a_run_line_is_followed_pass_by_pass_with_anchors():
    first, second = Pass("lower", (("size", "3"),)), Pass("idle", (("mode", "x"),))
    evaluator, seeds = FakeEvaluator(), {create_program("a.high"): ((first, Pass("unknown"), second),)}
    run_batches(create_loop(evaluator, seeds=seeds, anchors={"idle": ("func.func",)}), 6)
    executed = {(str(case.pipeline), case.program.text) for batch in evaluator.batches for case in batch}
    assert ("builtin.module(lower{size=3})", create_program("a.high")) in executed
    assert ("builtin.module(func.func(idle{mode=x}))", create_program("b.low")) in executed


def test_a_crashing_op_is_avoided_in_later_batches():
    def crash_on_high_ops(pass_name, text):
        return Outcome(ExitKind.CRASHED) if "a.high" in text else Outcome(ExitKind.OUTPUT, Program(text))

    seeds = {create_program(name): () for name in ["a.high", *(f"a.other{index}" for index in range(19))]}
    run_batches(create_loop(evaluator := FakeEvaluator(crash_on_high_ops), ["lower"], seeds=seeds), 7)
    crash_counts = [sum("a.high" in case.program.text for case in batch) for batch in evaluator.batches]
    assert sum(crash_counts[:-1]) > 0
    # Without avoidance, over 5% of the 704 selected inputs would crash.
    assert crash_counts[-1] < 7 and len(evaluator.batches[-1]) > 500


def test_a_restored_loop_keeps_its_inputs_and_halves_its_costs():
    state = run_batches(create_loop(FakeEvaluator()), 5).save_state()
    restored = create_loop(FakeEvaluator(), ["lower"], seeds={create_program("c.seed"): ()})
    restored.load_state(state)
    restored_state = restored.save_state()
    assert list_features(restored_state, "lower") == {"-a.high", "+b.low"}
    assert restored_state.feedback["op-changes"] == (1, {"lower": ["+b.low", "-a.high"]})
    assert restored_state.passes["lower"].cost == state.passes["lower"].cost / 2 > 0


@pytest.mark.parametrize(
    ("rewarded_mode", "expected_fraction"), [(FuzzMode.CRASHES, 0.3), (FuzzMode.WRONG_RESULTS, 0.7)]
)
def test_the_mode_with_recent_findings_gets_most_of_the_time(monkeypatch, rewarded_mode, expected_fraction):
    def run_fake_batch(loop, deadline):
        evaluator.now += 1
        seconds[loop.ub_free] += 1
        return loop.ub_free == (rewarded_mode is FuzzMode.WRONG_RESULTS)

    monkeypatch.setattr(FuzzLoop, "run_batch", run_fake_batch)
    evaluator, seconds, config = FakeEvaluator(), Counter(), SearchConfig((PassInfo("idle"),), SAFE_RULE_NAMES)
    run_batches(GuidedStrategy(config, evaluator, "0", SearchState(), evaluator.get_time), 200)
    assert seconds[True] / 200 == pytest.approx(expected_fraction, abs=0.02)


def test_a_run_in_one_mode_preserves_the_state_of_the_other():
    evaluator, crash_state = FakeEvaluator(), run_batches(create_loop(FakeEvaluator()), 3).save_state()
    config = SearchConfig((PassInfo("idle"),), SAFE_RULE_NAMES, FuzzMode.WRONG_RESULTS)
    strategy = GuidedStrategy(config, evaluator, "0", SearchState({"crashes": crash_state}), evaluator.get_time)
    loops = run_batches(strategy, 1).save_state().loops
    assert (loops["crashes"], set(loops), set(evaluator.case_counts)) == (
        crash_state,
        {"crashes", "wrong-results"},
        {True},
    )


def evaluate_outcome(feedback, outcome, failure=None, pass_names=("lower",)):
    source = ProgramInput(create_program("a.other", "a.high"))
    verdict = Verdict(Case(source.program, Pipeline(tuple(map(Pass, pass_names)))), outcome, failure)
    features = feedback.evaluate_execution(Execution(source, "", verdict))
    return [(feature.name, feature.target_op_name) for feature in features]


def test_a_diagnostic_is_reported_once_for_each_pass_without_its_numbers():
    def decline(number, *pass_names):
        outcome = Outcome(ExitKind.DECLINED, log=f"x.mlir:1:1: error: 'a.high' has rank {number}\n")
        return evaluate_outcome(feedback, outcome, pass_names=pass_names)

    feedback, expected = (
        registry.CombinedFeedback(Choices.from_seed(0), ub_free=False),
        [("'a.high' has rank ", "a.high")],
    )
    assert [decline(1, "a", "b"), decline(1, "a"), decline(2, "a"), decline(2, "b")] == [[], expected, [], expected]
    failure = Failure(FailureKind.INVALID_OUTPUT, "key")
    assert evaluate_outcome(feedback, Outcome(ExitKind.INVALID_OUTPUT), failure) == [("key", "")]


def test_a_new_signal_needs_one_class_and_one_registration(monkeypatch):
    monkeypatch.setattr(registry, "FEEDBACK_TYPES", list(registry.FEEDBACK_TYPES))

    @registry.register_feedback
    class RemarkFeedback(PerPassFeedback):
        name = "remarks"

        def extract_features(self, execution):
            return [Feature(line, 1, execution.target_op_name) for line in execution.verdict.outcome.log.splitlines()]

    def emit_remarks(pass_name, text):
        log = "".join(f"remark {index}\n" for index in range(40) if pass_name == "verbose")
        return Outcome(ExitKind.OUTPUT, Program(text), log)

    state = run_batches(create_loop(FakeEvaluator(emit_remarks), ["verbose", "idle"]), 8).save_state()
    assert state.passes["verbose"].cost > 2 * state.passes["idle"].cost

    def count_new_features():
        feedback = registry.CombinedFeedback(Choices.from_seed(0), ub_free=False)
        feedback.load_states(state.feedback)
        return len(evaluate_outcome(feedback, emit_remarks("verbose", ""), pass_names=["verbose"]))

    assert count_new_features() == 0
    RemarkFeedback.version = 2
    assert count_new_features() == 40
    with pytest.raises(ValueError, match="duplicate feedback name 'remarks'"):
        registry.register_feedback(RemarkFeedback)
