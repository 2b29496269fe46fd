// RUN: mlir-opt-22 %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(affine-loop-unroll))'
// SYMPTOM: wrong-result, wrong result from affine-loop-unroll
// RIGHT: 0
// WRONG: -7
module {
  func.func @main() -> index {
    %c0 = arith.constant 0 : index
    %0:2 = affine.for %arg0 = 0 to 10 iter_args(%arg1 = %c0, %arg2 = %c0) -> (index, index) {
      %1 = arith.subi %c0, %arg0 : index
      affine.yield %arg1, %1 : index, index
    }
    return %0#0 : index
  }
}
