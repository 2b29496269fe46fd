// RUN: mlir-opt-22 %s --mlir-disable-threading --scf-for-loop-range-folding
// SYMPTOM: wrong-result, wrong result from scf-for-loop-range-folding
// RIGHT: 0
// WRONG: 1
module {
  func.func @main() -> i32 {
    %c-9223372036854775807 = arith.constant -9223372036854775807 : index
    %c0_i32 = arith.constant 0 : i32
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %c1_i32 = arith.constant 1 : i32
    %0 = scf.for %arg0 = %c2 to %c3 step %c2 iter_args(%arg1 = %c1_i32) -> (i32) {
      %1 = arith.muli %arg0, %c-9223372036854775807 : index
      scf.yield %c0_i32 : i32
    }
    return %0 : i32
  }
}
