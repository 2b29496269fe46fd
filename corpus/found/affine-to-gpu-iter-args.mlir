// RUN: mlir-opt-22 %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(convert-affine-for-to-gpu))'
// SYMPTOM: crash, convert-affine-for-to-gpu leaves IR that crashes the verifier or the printer
module {
  func.func @entry(%arg0: index) {
    affine.for %arg1 = 1 to 1 {
      %0 = affine.for %arg2 = 0 to 1 iter_args(%arg3 = %arg0) -> (index) {
        %1 = arith.xori %arg3, %arg0 : index
        affine.yield %1 : index
      }
    }
    return
  }
}
