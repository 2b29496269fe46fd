// RUN: heir-opt %s --mlir-disable-threading --insert-rotate
// SYMPTOM: wrong-result, wrong result from insert-rotate
// RIGHT: 2.0
// WRONG: poison
module {
  func.func @main() -> f32 {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %cst = arith.constant dense<[1.000000e+00, 0.000000e+00]> : tensor<2xf32>
    %extracted = tensor.extract %cst[%c0] : tensor<2xf32>
    %0 = arith.addf %extracted, %extracted : f32
    %inserted = tensor.insert %0 into %cst[%c1] : tensor<2xf32>
    return %0 : f32
  }
}
