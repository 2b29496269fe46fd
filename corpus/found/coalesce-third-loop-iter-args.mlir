// RUN: mlir-opt-22 %s --mlir-disable-threading --affine-loop-coalescing
// SYMPTOM: crash, affine-loop-coalescing leaves IR that crashes the verifier or the printer
module {
  func.func @entry(%arg0: i8) {
    affine.for %arg1 = 0 to 1 {
      affine.for %arg2 = 0 to 1 {
        %0 = affine.for %arg3 = 0 to 1 iter_args(%arg4 = %arg0) -> (i8) {
          %1 = arith.subi %arg4, %arg0 : i8
          affine.yield %1 : i8
        }
      }
    }
    return
  }
}
