// RUN: mlir-opt-22 %s --mlir-disable-threading '--linalg-block-pack-matmul=block-factors=1,1,1 mnk-order=0'
// SYMPTOM: crash, SIGSEGV in linalg::packMatmulGreedily
module {
  func.func @entry(%arg0: tensor<1x1xf16>) -> tensor<1x1xf16> {
    %0 = linalg.matmul ins(%arg0, %arg0 : tensor<1x1xf16>, tensor<1x1xf16>) outs(%arg0 : tensor<1x1xf16>) -> tensor<1x1xf16>
    return %0 : tensor<1x1xf16>
  }
}
