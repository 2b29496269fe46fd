// RUN: heir-opt %s --mlir-disable-threading --expand-copy
// SYMPTOM: crash, expand-copy leaves IR that crashes the verifier or the printer
module {
  func.func @entry(%arg0: memref<*xf32>, %arg1: memref<f32>) {
    memref.copy %arg0, %arg0 : memref<*xf32> to memref<*xf32>
    return
  }
}
