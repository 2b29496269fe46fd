// RUN: mlir-opt-22 %s --mlir-disable-threading --canonicalize
// SYMPTOM: crash, SIGSEGV in ReplaceStaticShapeDims
module {
  func.func @entry() {
    %0 = bufferization.alloc_tensor() : tensor<*xf32>
    return
  }
}
