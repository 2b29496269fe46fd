// RUN: mlir-opt-22 %s --mlir-disable-threading --affine-loop-coalescing
// SYMPTOM: wrong-result, wrong result from affine-loop-coalescing
// RIGHT: 0
// WRONG: 1
module {
  func.func @main() -> i32 {
    %c0 = arith.constant 0 : index
    %c1_i32 = arith.constant 1 : i32
    %c2 = arith.constant 2 : index
    %c6 = arith.constant 6 : index
    %0:2 = scf.for %arg0 = %c0 to %c2 step %c2 iter_args(%arg1 = %c1_i32, %arg2 = %c1_i32) -> (i32, i32) {
      %1:2 = scf.for %arg3 = %c2 to %c6 step %c2 iter_args(%arg4 = %arg1, %arg5 = %arg2) -> (i32, i32) {
        %2 = arith.subi %c1_i32, %arg2 : i32
        %3 = arith.subi %c1_i32, %2 : i32
        %4 = arith.subi %c1_i32, %3 : i32
        scf.yield %arg1, %4 : i32, i32
      }
      scf.yield %1#0, %1#1 : i32, i32
    }
    return %0#1 : i32
  }
}
