// RUN: heir-opt %s --mlir-disable-threading --linalg-canonicalizations
// SYMPTOM: crash, uncaught: std::length_error in heir::RewriteAvgPoolAsConv2D
module {
  func.func @entry(%arg0: tensor<1x1x1x1xf32>, %arg1: tensor<1x?xf32>) -> tensor<1x1x1x1xf32> {
    %0 = linalg.pooling_nchw_sum ins(%arg0, %arg1 : tensor<1x1x1x1xf32>, tensor<1x?xf32>) outs(%arg0 : tensor<1x1x1x1xf32>) -> tensor<1x1x1x1xf32>
    return %0 : tensor<1x1x1x1xf32>
  }
}
