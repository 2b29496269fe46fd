// RUN: mlir-opt-22 %s --mlir-disable-threading --math-expand-ops
// SYMPTOM: wrong-result, wrong result from math-expand-ops on math.roundeven
// RIGHT: 0.0
// WRONG: 1.0
module {
  func.func @entry(%arg0: tensor<2xf32>) -> tensor<2xf32> {
    %0 = math.roundeven %arg0 : tensor<2xf32>
    return %0 : tensor<2xf32>
  }
  func.func @main() -> f32 {
    %c1 = arith.constant 1 : index
    %cst = arith.constant dense<[-2.500000e+00, 0.49999997]> : tensor<2xf32>
    %0 = call @entry(%cst) : (tensor<2xf32>) -> tensor<2xf32>
    %extracted = tensor.extract %0[%c1] : tensor<2xf32>
    return %extracted : f32
  }
}
