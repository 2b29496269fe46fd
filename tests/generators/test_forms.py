import re
from collections import Counter

import pytest

from fuzzer.case import Case, ExitKind, Pipeline, Program
from fuzzer.generators.builder import Builder
from fuzzer.generators.choices import Choices
from fuzzer.generators.forms import Forms
from fuzzer.generators.programs import RULES, generate_rule_sample
from fuzzer.generators.swarm_config import draw_swarm_config
from fuzzer.targets import open_target

TABLE_DIALECTS = (
    "acc amdgpu async bufferization complex emitc gpu llvm nvgpu omp quant shape shard sparse_tensor spirv tosa"
)
FORMS = Forms(
    "toy",
    """
    make: => $BOX
    +modern: => $BOX
    open peek: $BOX / memref<?x2x$E>, #AT / => $E, `$E|`; size = $N : i64;
        `loud|`
    """,
    BOX="!toy.box<$E, (i1) -> i1>",
)


def build_op(seed):
    choices = Choices.from_seed(seed)
    b = Builder(choices, draw_swarm_config(choices, (), False), [], safe=False, size=10)
    with b.enter_isolated():
        return FORMS.build(b, "toy.open")


def test_form_generates_every_variant():
    ops = [build_op(seed) for seed in range(100)]
    assert (FORMS.names, FORMS.new_names) == ("make open", "modern")
    assert len({(op.name, len(op.results), "loud" in op.props) for op in ops}) == 8
    for op in ops:
        assert [len(group) for group in op.get_segments()] == [1, 3, 0]
        assert op.operands[0].type == f"!toy.box<{op.result.type}, (i1) -> i1>"


def test_portable_form_never_uses_new_release_producer():
    producers = {getattr(build_op(seed).operands[0].owner, "name", "argument") for seed in range(100)}
    assert producers == {"toy.make", "argument"}


@pytest.mark.parametrize(("name", "excluded_releases"), [("mlir-opt-22", "old"), ("mlir-opt-19", "new")])
def test_table_dialects_are_valid_in_each_release_syntax(tool, name, excluded_releases):
    rules = [
        rule for rule in RULES if rule.dialect in TABLE_DIALECTS.split() and rule.releases != excluded_releases
    ] * 3
    cases = [
        Case(Program(generate_rule_sample(Choices.from_seed(seed), rule)), Pipeline())
        for seed, rule in enumerate(rules)
    ]
    outcomes = zip(rules, open_target(tool(name)).run_cases(cases), strict=True)
    invalid = Counter(rule.name for rule, outcome in outcomes if outcome.status is not ExitKind.OUTPUT)
    assert invalid.total() < len(rules) / 50, invalid
    assert 3 not in invalid.values(), invalid
    assert len({op for case in cases for op in re.findall(r'"(\w+\.[\w.]+)"\(', case.program.text)}) > 350
