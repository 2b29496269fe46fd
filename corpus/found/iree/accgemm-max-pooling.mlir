// RUN: iree-opt %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(iree-convert-accgemm-to-gemm))'
// SYMPTOM: wrong-result, wrong result from iree-convert-accgemm-to-gemm
// RIGHT: 1
// WRONG: 2
module {
  func.func @entry(%arg0: tensor<1x1x1x1xi32>) -> tensor<1x1x1x1xi32> {
    %cst = arith.constant dense<0> : tensor<1x1xi32>
    %0 = linalg.pooling_nhwc_max ins(%arg0, %cst : tensor<1x1x1x1xi32>, tensor<1x1xi32>) outs(%arg0 : tensor<1x1x1x1xi32>) -> tensor<1x1x1x1xi32>
    return %0 : tensor<1x1x1x1xi32>
  }
  func.func @main() -> i32 {
    %c0 = arith.constant 0 : index
    %cst = arith.constant dense<1> : tensor<1x1x1x1xi32>
    %0 = call @entry(%cst) : (tensor<1x1x1x1xi32>) -> tensor<1x1x1x1xi32>
    %extracted = tensor.extract %0[%c0, %c0, %c0, %c0] : tensor<1x1x1x1xi32>
    return %extracted : i32
  }
}
