// RUN: heir-opt %s --mlir-disable-threading --linalg-canonicalizations
// SYMPTOM: crash, SIGSEGV in heir::RewriteAvgPoolAsConv2D
module {
  func.func @entry(%arg0: memref<1x1x1x1xi24>, %arg1: memref<1x1xi24>) {
    linalg.pooling_nchw_sum ins(%arg0, %arg1 : memref<1x1x1x1xi24>, memref<1x1xi24>) outs(%arg0 : memref<1x1x1x1xi24>)
    return
  }
}
