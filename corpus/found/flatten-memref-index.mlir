// RUN: mlir-opt-22 %s --mlir-disable-threading --flatten-memref
// SYMPTOM: crash, SIGSEGV in MemRefRewritePattern
module {
  func.func @entry(%arg0: index, %arg1: memref<1x1xindex>) {
    memref.store %arg0, %arg1[%arg0, %arg0] : memref<1x1xindex>
    return
  }
}
