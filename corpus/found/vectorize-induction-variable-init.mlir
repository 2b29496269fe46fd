// RUN: mlir-opt-22 %s --mlir-disable-threading --affine-super-vectorize=virtual-vector-size=1
// SYMPTOM: crash, SIGSEGV in affine-super-vectorize
module {
  func.func @entry() {
    affine.for %arg0 = 0 to 1 {
      %0 = affine.for %arg1 = 0 to 1 iter_args(%arg2 = %arg0) -> (index) {
        affine.yield %arg0 : index
      }
    }
    return
  }
}
