// RUN: iree-opt %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(iree-codegen-type-propagation))'
// SYMPTOM: wrong-result, wrong result from iree-codegen-type-propagation
// RIGHT: 1
// WRONG: -56
module {
  func.func @main() -> i16 {
    %c0 = arith.constant 0 : index
    %cst = arith.constant dense<[-56, 0]> : tensor<2xi32>
    %0 = tosa.cast %cst  : (tensor<2xi32>) -> tensor<2xi1>
    %1 = tosa.cast %0  : (tensor<2xi1>) -> tensor<2xi16>
    %extracted = tensor.extract %1[%c0] : tensor<2xi16>
    return %extracted : i16
  }
}
