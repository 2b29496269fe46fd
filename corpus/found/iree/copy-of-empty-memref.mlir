// RUN: iree-opt %s --mlir-disable-threading --iree-codegen-vectorize-memref-copy
// SYMPTOM: crash, SIGFPE in iree_compiler::getCopyTileSizes
module {
  func.func @entry(%arg0: memref<0xi32>) {
    linalg.copy ins(%arg0 : memref<0xi32>) outs(%arg0 : memref<0xi32>)
    return
  }
}
