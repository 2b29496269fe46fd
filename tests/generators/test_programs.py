import os
import subprocess
import sys
from unittest.mock import Mock

import pytest

from fuzzer import dialects
from fuzzer.case import Case, ExitKind, Pipeline, Program
from fuzzer.errors import ZerostepError
from fuzzer.generators.choices import Choices
from fuzzer.generators.programs import ENTRY, RULES, generate_program
from fuzzer.ir.attributes import IntAttr, StringAttr
from fuzzer.targets import open_target


def generate_text(seed, **options):
    return dialects.generic_text(generate_program(Choices.from_seed(seed), **options))


def find_rules(*prefixes):
    return [rule for rule in RULES if rule.name.startswith(prefixes)]


@pytest.mark.parametrize("name", ["mlir-opt-22", "mlir-opt-19"])
def test_default_programs_pass_the_verifier_of_either_release(tool, name):
    cases = [Case(Program(generate_text(seed, safe=seed % 3 == 0)), Pipeline()) for seed in range(400)]
    outcomes = [*open_target(tool(name)).run_cases(cases)]
    assert sum(outcome.status is ExitKind.OUTPUT for outcome in outcomes) >= 0.95 * len(cases)


def test_programs_are_independent_of_the_hash_seed():
    def run_gen(hash_seed):
        command = [sys.executable, "-m", "fuzzer", "gen", "--count", "300"]
        return subprocess.run(command, env={**os.environ, "PYTHONHASHSEED": hash_seed}, capture_output=True).stdout

    first = run_gen("1")
    assert first.count(b"// -----") == 299
    assert first == run_gen("2")


def test_every_rule_generates_ops_in_isolation():
    for rule in RULES:
        for safe in {False, rule.safe}:
            modules = (generate_program(Choices.from_seed(seed), safe=safe, rules=[rule], size=6) for seed in range(20))
            assert any(len(module.walk()) > 3 or module.attrs for module in modules), rule.name


@pytest.mark.parametrize("data", [b"", b"\xff" * 200, bytes(range(256)) * 4])
@pytest.mark.parametrize("safe", [False, True])
def test_arbitrary_bytes_generate_a_program(data, safe):
    module = generate_program(Choices.from_bytes(data), safe=safe)
    assert module.body.ops[-1].props["sym_name"] == StringAttr(ENTRY)


def test_draw_count_is_bounded():
    for seed in range(500):
        draw = Mock(wraps=Choices.from_seed(seed).draw)
        generate_program(Choices(draw), safe=seed % 2 == 0)
        assert 0 < draw.call_count < 2048


def test_weights_bias_selection_and_zero_disables_a_rule():
    (ctlz,), (cttz,), (ctpop,) = (
        find_rules("math.bits.ctlz"),
        find_rules("math.bits.cttz"),
        find_rules("math.bits.ctpop"),
    )
    text = "".join(generate_text(seed, rules={ctlz: 10, cttz: 1, ctpop: 0}) for seed in range(60))
    assert text.count("math.ctlz") > 3 * text.count("math.cttz") > 0
    assert "math.ctpop" not in text


def test_no_usable_rule_is_an_error():
    with pytest.raises(ZerostepError, match="no safe rule"):
        generate_program(Choices.from_seed(0), safe=True, rules=find_rules("ub.poison"))


def test_most_programs_use_few_dialects():
    counts = [
        len({op.name.split(".")[0] for op in generate_program(Choices.from_seed(seed)).walk()}) for seed in range(200)
    ]
    assert sorted(counts)[100] <= 6  # With builtin, func and arith.


@pytest.mark.parametrize(
    "fragment",
    [
        "memref<f32>",
        "<0x",
        "<*x",
        "<?x",
        ": i0",
        "f8E",
        "xindex>",
        "vector<[",
        "memref<memref<|xmemref<",
        "strided<",
        "dense_resource",
        "-9223372036854775808 : index",
        "-0.000000e+00",
        "0x7FC00000",
        "__test_pipelining_loop__",
        "scf.forall",
        "cf.switch",
    ],
)
def test_unconstrained_programs_cover_each_edge_case(unconstrained_text, fragment):
    assert any(alternative in unconstrained_text for alternative in fragment.split("|"))


@pytest.fixture(scope="module")
def unconstrained_text():
    return "".join(generate_text(seed) for seed in range(1500))


def test_zero_steps_are_both_literal_and_opaque():
    producers = set()
    for seed in range(600):
        for op in generate_program(Choices.from_seed(seed), rules=find_rules("scf.counted_loop")).walk():
            step = getattr(op.operands[2].owner, "name", "") if op.name == "scf.for" else ""
            if step != "arith.constant" or op.operands[2].owner.get_prop("value", IntAttr).value == 0:
                producers.add(step)
    assert {"arith.constant", "arith.subi", "func.call"} <= producers


def test_large_program_has_bounded_nesting_depth():
    module = generate_program(Choices.from_seed(0), rules=find_rules("scf.if"), size=3000)
    assert len(module.walk()) > 2000
    assert max(len([*op.iter_ancestors()]) for op in module.walk()) < 15


def generate_ops(name, *prefixes):
    modules = (generate_program(Choices.from_seed(seed), rules=find_rules(*prefixes), size=12) for seed in range(200))
    return [op for module in modules for op in module.walk() if op.name == name]


def get_producer_name(value):
    return getattr(value.owner, "name", "argument")


def test_most_destinations_are_sized_by_the_tiles_of_their_pack():
    dynamic = [op for op in generate_ops("linalg.pack", "linalg.pack") if op.get_segments()[3]]
    sized = [op for op in dynamic if op.operands[-1] in getattr(op.operands[1].owner, "operands", ())]
    assert len(sized) > len(dynamic) / 2 > 10


def test_some_bounds_are_the_extents_of_buffers():
    assert "memref.dim" in {get_producer_name(op.operands[1]) for op in generate_ops("scf.for", "scf.counted_loop")}


def test_cf_loops_include_guards_and_table_lookups():
    branches = generate_ops("cf.cond_br", "cf.loop")
    assert any(get_producer_name(op.operands[0]) == "arith.constant" and op.successors[0].args for op in branches)
    assert any(op.operands[1] in op.parent.args for op in generate_ops("vector.extract", "cf.loop") if op.operands[1:])


def test_module_level_calls_return_buffers_with_layouts():
    calls = generate_ops("func.call", "func.odd_buffer_across_call")
    assert any("affine_map" in op.result.type and op.parent_op.name == "builtin.module" for op in calls)
