// RUN: mlir-opt-22 %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(affine-loop-unroll))'
// SYMPTOM: crash, SIGFPE in affine::getTripCountMapAndOperands
module {
  func.func @entry() {
    affine.for %arg0 = 1 to 2 step 0 {
    }
    return
  }
}
