// RUN: heir-opt %s --mlir-disable-threading --linalg-canonicalizations
// SYMPTOM: crash, SIGSEGV in heir::UndilateConv1DNcwFcw
module {
  func.func @alone(%arg0: memref<1x1x1xi1>) {
    linalg.conv_1d_ncw_fcw {dilations = dense<2> : tensor<1xi64>} ins(%arg0, %arg0 : memref<1x1x1xi1>, memref<1x1x1xi1>) outs(%arg0 : memref<1x1x1xi1>)
    return
  }
}
