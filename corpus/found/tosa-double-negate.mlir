// RUN: mlir-opt-22 %s --mlir-disable-threading --canonicalize
// SYMPTOM: wrong-result, wrong result from canonicalizing tosa.negate
// RIGHT: -127
// WRONG: -128
module {
  func.func @main() -> i8 {
    %c0 = arith.constant 0 : index
    %cst = arith.constant dense<-128> : tensor<1xi8>
    %cst_0 = arith.constant dense<0> : tensor<1xi8>
    %0 = tosa.negate %cst, %cst_0, %cst_0 : (tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1xi8>
    %1 = tosa.negate %0, %cst_0, %cst_0 : (tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1xi8>
    %extracted = tensor.extract %1[%c0] : tensor<1xi8>
    return %extracted : i8
  }
}
