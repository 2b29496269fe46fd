from fuzzer.case import Case, Pass, Pipeline, Program
from fuzzer.oracles.miscompile.inconclusive import get_reason_key
from fuzzer.oracles.miscompile.refinement_check import TOLERATED
from fuzzer.oracles.oracle import Oracle
from fuzzer.targets import open_target

F16_ROUND_TRIP = """
func.func @f(%x: f32) -> (f32, f32) {
  %half = arith.truncf %x : f32 to f16
  %back = arith.extf %half : f16 to f32
  return %back, %x : f32, f32
}"""


def test_emulating_a_narrow_type_for_spirv_is_tolerated(opt22):
    case = Case(Program(F16_ROUND_TRIP), Pipeline((Pass("convert-tensor-to-spirv"),)))
    verdict = Oracle(open_target(opt22)).confirm(case)
    assert (verdict.failure, get_reason_key(verdict.inconclusive)) == (None, TOLERATED)
