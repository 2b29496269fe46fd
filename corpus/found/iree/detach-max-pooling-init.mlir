// RUN: iree-opt %s --mlir-disable-threading --iree-global-opt-detach-elementwise-from-named-ops
// SYMPTOM: wrong-result, wrong result from iree-global-opt-detach-elementwise-from-named-ops
// RIGHT: 1
// WRONG: 2
module {
  func.func @main() -> i4 {
    %c0 = arith.constant 0 : index
    %cst = arith.constant dense<1> : tensor<2x2x1xi4>
    %cst_0 = arith.constant dense<1> : tensor<2xi4>
    %cst_1 = arith.constant dense<[[[1]], [[0]]]> : tensor<2x1x1xi4>
    %0 = linalg.pooling_nwc_max_unsigned ins(%cst, %cst_0 : tensor<2x2x1xi4>, tensor<2xi4>) outs(%cst_1 : tensor<2x1x1xi4>) -> tensor<2x1x1xi4>
    %extracted = tensor.extract %0[%c0, %c0, %c0] : tensor<2x1x1xi4>
    return %extracted : i4
  }
}
