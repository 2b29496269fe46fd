// RUN: heir-opt %s --mlir-disable-threading --linalg-canonicalizations
// SYMPTOM: wrong-result, wrong result from linalg-canonicalizations
// RIGHT: -inf
// WRONG: nan
module {
  func.func @main() -> f32 {
    %c0 = arith.constant 0 : index
    %cst = arith.constant dense<0.000000e+00> : tensor<1x1xf32>
    %cst_0 = arith.constant dense<0xFF800000> : tensor<1x2x2x2xf32>
    %cst_1 = arith.constant dense<1.000000e+00> : tensor<1x2x1x1xf32>
    %0 = linalg.pooling_nchw_sum ins(%cst_0, %cst : tensor<1x2x2x2xf32>, tensor<1x1xf32>) outs(%cst_1 : tensor<1x2x1x1xf32>) -> tensor<1x2x1x1xf32>
    %extracted = tensor.extract %0[%c0, %c0, %c0, %c0] : tensor<1x2x1x1xf32>
    return %extracted : f32
  }
}
