// RUN: heir-opt %s --mlir-disable-threading --forward-insert-to-extract
// SYMPTOM: wrong-result, wrong result from forward-insert-to-extract
// RIGHT: 0.0
// WRONG: 1.0
module {
  func.func @entry(%arg0: index) -> f32 {
    %c0 = arith.constant 0 : index
    %cst = arith.constant 0.000000e+00 : f32
    %cst_0 = arith.constant dense<1.000000e+00> : tensor<1xf32>
    %inserted = tensor.insert %cst into %cst_0[%arg0] : tensor<1xf32>
    %extracted = tensor.extract %inserted[%c0] : tensor<1xf32>
    return %extracted : f32
  }
  func.func @main() -> f32 {
    %c0 = arith.constant 0 : index
    %0 = call @entry(%c0) : (index) -> f32
    return %0 : f32
  }
}
