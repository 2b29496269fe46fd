// RUN: iree-opt %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(iree-global-opt-quantized-matmul-to-matmul))'
// SYMPTOM: crash, SIGSEGV in buildGenericRegion
module {
  func.func @entry(%arg0: i32, %arg1: memref<1x1xi16>) {
    linalg.quantized_matmul ins(%arg1, %arg1, %arg0, %arg0 : memref<1x1xi16>, memref<1x1xi16>, i32, i32) outs(%arg1 : memref<1x1xi16>)
    return
  }
}
