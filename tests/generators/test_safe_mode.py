import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzzer import dialects
from fuzzer.generators.choices import Choices
from fuzzer.generators.programs import ENTRY, RULES, generate_program
from fuzzer.generators.strategies import programs
from fuzzer.ir.attributes import IntAttr
from fuzzer.ir.core import collect_users
from fuzzer.oracles.miscompile.test_inputs import generate_argument
from fuzzer.semantics.faults import UndefinedBehaviour
from fuzzer.semantics.interpreter import Interpreter
from fuzzer.semantics.memory import View
from fuzzer.semantics.values import POISON, UNINITIALIZED, Shaped


def run_program(module, trial):
    """Return every scalar that the caller can observe after a run. The interpreter's faults propagate."""
    parameters = module.body.ops[-1].body.args
    inputs = [generate_argument(parameter.type, index, trial) for index, parameter in enumerate(parameters)]
    arguments = [
        View.from_elements(parameter.type, value.shape, value.elements)
        if parameter.type.startswith("memref")
        else value
        for parameter, value in zip(parameters, inputs, strict=True)
    ]
    observed = []
    for value in [*Interpreter(module, has_mlir22_enums=True).call(ENTRY, arguments), *arguments]:
        observed += value.cells if isinstance(value, View) else value.elements if isinstance(value, Shaped) else [value]
    return observed


@given(programs(safe=True, rules=RULES), st.integers(0, 50))
def test_safe_programs_are_defined_for_any_arguments(program, trial):
    dialects.verify(program.module)
    assert not any(value is POISON or value is UNINITIALIZED for value in run_program(program.module, trial))


def test_safe_rules_are_defined_alone_and_combined():
    safe = [rule for rule in RULES if rule.safe]
    for seed, rules in enumerate([[rule] for rule in safe] + [safe] * 500):
        module = generate_program(Choices.from_seed(seed), safe=True, rules=rules, size=30 if len(rules) > 1 else 10)
        dialects.verify(module)
        assert not any(value is POISON or value is UNINITIALIZED for value in run_program(module, seed)), seed


def test_safe_rule_has_undefined_behavior_in_unconstrained_mode():
    rules = [rule for rule in RULES if rule.name == "arith.binary.divsi"]
    with pytest.raises(UndefinedBehaviour):
        for seed in range(50):
            run_program(generate_program(Choices.from_seed(seed), rules=rules), 0)


def test_almost_all_computed_values_are_used():
    op_count = unused_count = 0
    for seed in range(300):
        module = generate_program(Choices.from_seed(seed), safe=True)
        used = collect_users(module)
        computations = [op for op in module.walk() if op.results and op.operands and not op.regions]
        op_count += len(computations)
        unused_count += sum(not any(result in used for result in op.results) for op in computations)
    assert unused_count < op_count / 200


def test_schedules_respect_every_dependence():
    """Simulates a timeline of several iterations, independently of the algorithm that built the schedule."""
    rules, multi_stage_count = [rule for rule in RULES if rule.name == "scf.scheduled_loop"], 0
    for seed in range(200):
        for loop in generate_program(Choices.from_seed(seed), safe=seed % 2 == 0, rules=rules).walk():
            if "__test_pipelining_loop__" in loop.attrs:
                multi_stage_count += check_schedule(loop.body)
    assert multi_stage_count > 100


def check_schedule(body):
    *ops, terminator = body.ops
    stage, order = ({op: op.attrs[f"__test_pipelining_{key}__"] for op in ops} for key in ("stage", "op_order"))
    assert sorted(position.value for position in order.values()) == [*range(len(ops))]

    def get_time(op, iteration):
        return iteration + stage[op].value, order[op].value

    carried = dict(zip(body.args[1:], terminator.operands, strict=True))
    for op in ops:
        for value in (value for inner in op.walk() for value in inner.operands):
            if value.owner in stage:
                assert get_time(value.owner, 0) < get_time(op, 0)
            elif value in carried:
                assert get_time(carried[value].owner, 0) < get_time(op, 1)
    for store in (op for op in ops if op.name == "memref.store"):
        for load in (op for op in ops if op.name == "memref.load" and op.operands[0] is store.operands[1]):
            assert get_time(load, 0) < get_time(store, 0) < get_time(load, 1)
    return stage[ops[-1]] != IntAttr(0)
