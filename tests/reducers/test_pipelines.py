"""Long pipelines, such as the expansion of a named pipeline."""

import pytest

from fuzzer.case import Case, Pipeline, Program
from fuzzer.oracles.oracle import Oracle
from fuzzer.targets import open_target
from reducers import reduce_case
from reducers.editing.reduction_state import ReductionState
from reducers.passes import pipeline

NO_OP_PASSES = "cse,func.func(canonicalize{max-iterations=10 top-down=true test-convergence=false}),symbol-dce,sccp"
COPY = """func.func @f(%a: memref<8xf32>, %b: memref<8xf32>) {
  linalg.copy ins(%a : memref<8xf32>) outs(%b : memref<8xf32>)
  return
}"""


def create_case(*passes):
    return Case(Program(COPY), Pipeline.parse(f"builtin.module({','.join(passes)})"))


def test_two_passes_among_hundreds_take_a_few_steps(opt22):
    no_op_passes = [NO_OP_PASSES] * 20
    tile = "func.func(affine-loop-tile{cache-size=512 separate=false tile-size=0 tile-sizes={0}})"
    oracle, lengths = Oracle(open_target(opt22)), set()
    verdict = oracle.confirm(
        create_case(*no_op_passes, "convert-linalg-to-affine-loops", *no_op_passes, tile, *no_op_passes)
    )
    reduced = reduce_case(
        verdict.case, verdict.failure, oracle, on_progress=lambda step: lengths.add(len(step.best.pipeline.passes))
    )
    assert str(reduced.case.pipeline) == "builtin.module(affine-loop-tile{tile-sizes=0})"
    assert max(lengths) == 242 and len(lengths) <= 6


def test_few_prefixes_are_compiled():
    compiled = []
    for lazy_candidate in pipeline.run_leading_passes(
        compiled.append, ReductionState.parse(create_case(*[NO_OP_PASSES] * 64))
    ):
        lazy_candidate.build()
    assert [256 - len(case.pipeline.passes) for case in compiled] == [1, 2, 4, 8, 16, 32, 64, 128]


@pytest.mark.parametrize("is_ir", [True, False])
def test_each_pass_of_a_long_pipeline_can_be_dropped_if_no_prefix_compiles(is_ir):
    case = create_case(*(f"pass-{number}" for number in range(20)))
    state = ReductionState.parse(case) if is_ir else ReductionState(case)
    lazy_candidates = [
        *pipeline.drop_passes(state),
        *(pipeline.run_leading_passes(lambda case: None, state) if is_ir else ()),
    ]
    proposed = {built.case.pipeline.passes for lazy_candidate in lazy_candidates if (built := lazy_candidate.build())}
    passes = case.pipeline.passes
    assert all(passes[:position] + passes[position + 1 :] in proposed for position in range(20))
