"""With no fix reverted, the oracle must report no failure for the engine."""

from itertools import permutations, product

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fuzzer.case import Case, ExitKind, Pipeline, Program
from fuzzer.generators.strategies import pipelines, programs
from fuzzer.oracles.oracle import Oracle
from fuzzer.targets.builtin import BuiltinTarget

TARGET = BuiltinTarget()


def assert_no_failure(case):
    (verdict,) = Oracle(TARGET).judge([case])
    assert verdict.failure is None, f"{case.pipeline}\n{case.program.text}\n{verdict.outcome.log}"
    return verdict


@pytest.mark.parametrize("safe", [False, True])
@settings(max_examples=200, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_generated_cases_compile_correctly(safe, data):
    case = Case(data.draw(programs(safe=safe)), data.draw(pipelines(TARGET.passes.values(), safe=safe)))
    assert assert_no_failure(case).outcome.status in (ExitKind.OUTPUT, ExitKind.DECLINED)


SCHEDULE = "{{__test_pipelining_stage__ = {}, __test_pipelining_op_order__ = {}}}"
RECURRENCE = """
func.func @f(%start: i8) -> (i8, i8, i8) {{
  %lower = arith.constant -120 : i8
  %upper = arith.constant {upper} : i8
  %step = arith.constant 41 : i8
  %r:3 = scf.for %i = %lower to %upper step %step iter_args(%a = %start, %b = %lower, %c = %step) -> (i8, i8, i8) : i8 {{
    %x = arith.addi %a, %i {0} : i8
    %y = arith.muli %x, %b {1} : i8
    %z = arith.subi %y, %c {2} : i8
    scf.yield %x, %z, %x : i8, i8, i8
  }} {{__test_pipelining_loop__}}
  return %r#0, %r#1, %r#2 : i8, i8, i8
}}"""


@pytest.mark.parametrize("options", ["", "no-epilogue-peeling"])
def test_every_recurrence_schedule_preserves_results(options):
    pipeline, pipelined_count = Pipeline.parse(f"builtin.module(test-scf-pipelining{{{options}}})"), 0
    for stages, order, upper in product(product(range(3), repeat=3), permutations(range(3)), (-30, 80)):
        attributes = map(SCHEDULE.format, stages, order, strict=True)
        verdict = assert_no_failure(Case(Program(RECURRENCE.format(*attributes, upper=upper)), pipeline))
        assert not verdict.inconclusive
        pipelined_count += bool(verdict.outcome.changed_by)
    assert pipelined_count > 30


LOOP_NEST = """
func.func @f(%m: memref<16x16xindex>, %x: index) -> index {{
  affine.for %i = {0} to {1} step {2} {{
    affine.for %j = 1 to 8 {{
      %old = affine.load %m[%i, %j - 1] : memref<16x16xindex>
      %new = arith.addi %old, %i : index
      affine.store %new, %m[%i + 1, %j] : memref<16x16xindex>
    }}
  }}
  %total = affine.for %i = {0} to {1} step {2} iter_args(%sum = %x) -> index {{
    %twice = arith.addi %sum, %sum : index
    %next = arith.addi %twice, %i : index
    affine.yield %next : index
  }}
  return %total : index
}}"""


@pytest.mark.parametrize(
    "passes",
    [
        "affine-loop-tile{tile-sizes=2,3},lower-affine",
        "affine-loop-tile{tile-size=3 separate},canonicalize",
        "affine-loop-unroll{unroll-factor=3 unroll-num-reps=3},affine-scalrep",
        "affine-loop-unroll{unroll-factor=4 unroll-up-to-factor cleanup-unroll}",
    ],
)
def test_loop_passes_preserve_results_for_any_remainder(passes):
    pipeline = Pipeline.parse(f"builtin.module({passes})")
    for bounds in product((0, 3), (2, 9, 14), (1, 2)):
        verdict = assert_no_failure(Case(Program(LOOP_NEST.format(*bounds)), pipeline))
        assert not verdict.inconclusive and verdict.outcome.changed_by[0] == passes.partition("{")[0]


BOUNDARY_VALUES = (-(2**63) + 1, -1, 0, 1, 2**62, 2**63 - 1)
BOUNDARY_LOOPS = """
func.func @f(%m: memref<?xindex>) {{
  affine.for %i = {0} to {1} step {3} {{
    affine.store %i, %m[%i * {2} + {1}] : memref<?xindex>
    affine.store %i, %m[%i ceildiv {3} - 1] : memref<?xindex>
  }}
  %lower = arith.constant {0} : index
  %upper = arith.constant {1} : index
  %step = arith.constant {2} : index
  scf.for %i = %lower to %upper step %step {{
    %x = memref.load %m[%i] {{__test_pipelining_stage__ = 0, __test_pipelining_op_order__ = 0}} : memref<?xindex>
    memref.store %x, %m[%x] {{__test_pipelining_stage__ = 1, __test_pipelining_op_order__ = 1}} : memref<?xindex>
  }} {{__test_pipelining_loop__}}
  return
}}"""


EDGE_CASES = """
%cyclic = affine.apply affine_map<(d0) -> (d0)>(%cyclic)
func.func private @same(%x: index) -> index {
  return %x : index
}
"other.table"() ({
  func.func private @same(%x: f32) {
    return
  }
  func.func @inner(%x: f32) {
    call @same(%x) : (f32) -> ()
    return
  }
}) : () -> ()
func.func @f(%m: memref<4xindex>, %n: index) {
  affine.for %i = 0 to 4 {
    %symbol = scf.execute_region -> index {
      %loaded = affine.load %m[%i] : memref<4xindex>
      scf.yield %loaded : index
    }
    affine.for %j = 0 to %symbol {
      affine.store %j, %m[0] : memref<4xindex>
    }
  }
  return
^unreachable:
  %called = call @same(%called) : (index) -> index
  %view = memref.cast %view : memref<4xindex> to memref<4xindex>
  affine.store %stored, %m[0] : memref<4xindex>
  %stored = affine.load %m[0] : memref<4xindex>
  affine.store %stored, %view[0] : memref<4xindex>
  %copy = affine.min affine_map<(d0) -> (d0)>(%copy)
  %carried = affine.for %i = 0 to 4 iter_args(%x = %carried) -> index {
    affine.yield %x : index
  }
  cf.br ^unreachable
}"""


@pytest.mark.parametrize(
    "passes", [*TARGET.passes, "inline{default-pipeline=}", "canonicalize{region-simplify=disabled}"]
)
def test_passes_accept_self_referential_values_and_edge_cases(passes):
    outcome = TARGET.run_case(Case(Program(EDGE_CASES), Pipeline.parse(f"builtin.module({passes})")), timeout=2)
    assert outcome.status is ExitKind.OUTPUT, outcome.log


def test_extreme_bounds_and_steps_cause_no_overflow():
    passes = [*TARGET.passes, "affine-loop-tile{tile-size=2 separate}", "affine-loop-unroll{unroll-factor=2}"]
    passes += ["affine-loop-unroll{unroll-factor=-1}", "test-scf-pipelining{no-epilogue-peeling}"]
    pipelines = [Pipeline.parse(f"builtin.module({text})") for text in passes]
    for lower, upper, step in product(BOUNDARY_VALUES, repeat=3):
        program = Program(BOUNDARY_LOOPS.format(lower, upper, step, max(abs(step), 1)))
        for outcome in TARGET.run_cases([Case(program, pipeline) for pipeline in pipelines]):
            assert outcome.status is ExitKind.OUTPUT, (lower, upper, step, outcome.log)
