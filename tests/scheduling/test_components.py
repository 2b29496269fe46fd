from collections import Counter

from fuzzer.case import PassInfo
from fuzzer.feedback.program_input import ProgramInput
from fuzzer.feedback.protocol import Feature
from fuzzer.generators.choices import Choices
from fuzzer.scheduling.crash_avoidance import CrashAvoidance
from fuzzer.scheduling.in_memory_corpus import InMemoryCorpus
from fuzzer.scheduling.pass_scheduler import InterestingInput, PassScheduler
from fuzzer.scheduling.search_config import SearchConfig


def create_input(op_name, result_type="i32"):
    return ProgramInput(f'%0 = "{op_name}"() : () -> {result_type}\n')


def create_scheduler(*pass_names, passes_under_test=()):
    config = SearchConfig(tuple(map(PassInfo, pass_names)), frozenset(), passes_under_test=frozenset(passes_under_test))
    return PassScheduler(config, Choices.from_seed(0), ub_free=False)


def record_removal(scheduler, pass_name, op_name):
    feature = Feature(f"-{op_name}", 1, op_name, is_removal=True)
    scheduler.add_interesting_input(scheduler.states[pass_name], InterestingInput(create_input(op_name), (), feature))


def count_selections(scheduler):
    scheduler.update_weights()
    return Counter(scheduler.select_pass().info.name for _ in range(1000))


def test_a_known_crash_is_avoided_but_not_its_pass():
    avoidance = CrashAvoidance()
    for _ in range(3):
        avoidance.record_run("tile", {"func.func", "affine.for", "size=0"}, failure_cost=1)
    for _ in range(200):
        avoidance.record_run("tile", {"func.func", "affine.for"})
    assert 0 < avoidance.get_run_probability("tile", frozenset({"func.func", "affine.for", "size=0"})) < 0.05
    assert avoidance.get_run_probability("tile", frozenset({"func.func", "affine.for"})) > 0.9
    assert avoidance.get_run_probability("cse", frozenset({"size=0"})) == 1


def test_the_scheduler_associates_a_pass_with_the_op_that_it_removed():
    scheduler = create_scheduler("lower", "idle")
    record_removal(scheduler, "lower", "a.high")
    assert scheduler.select_interesting_input(scheduler.states["lower"]).source.op_names == ("a.high",)
    assert scheduler.select_interesting_input(scheduler.states["idle"]) is None
    assert scheduler.select_rewriter("a.high").info.name == "lower"
    assert scheduler.select_rewriter("a.other") is None


def test_a_pass_with_new_features_is_selected_more_often():
    scheduler = create_scheduler("varied", "repetitive")
    for index in range(20):
        record_removal(scheduler, "varied", f"a.op{index}")
        record_removal(scheduler, "repetitive", "a.same")
    counts = count_selections(scheduler)
    assert counts["varied"] > 3 * counts["repetitive"] > 0


def test_passes_under_test_leave_time_for_the_passes_that_build_their_input():
    names = ["convert-spirv-to-llvm", "convert-arith-to-spirv", "cse"]
    counts = count_selections(create_scheduler(*names, passes_under_test=names[:1]))
    assert counts["convert-spirv-to-llvm"] > 400
    assert counts["convert-arith-to-spirv"] > 20 * counts["cse"]


def test_the_corpus_distinguishes_types_but_not_ordinary_extents():
    corpus = InMemoryCorpus(Choices.from_seed(0))
    assert corpus.add_program(create_input("a.op", "tensor<4xi32>")) == ["a.op"]
    assert corpus.add_program(create_input("a.op", "tensor<16xi32>")) == []
    assert corpus.add_program(create_input("a.op", "tensor<0xi32>")) == ["a.op"]


def test_the_corpus_is_bounded():
    corpus = InMemoryCorpus(Choices.from_seed(0))
    for width in range(1000):
        corpus.add_program(create_input("a.op", f"i{width}"))
    assert 1 < len(corpus.list_programs()) < 50
