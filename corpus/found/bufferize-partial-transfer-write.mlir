// RUN: mlir-opt-22 %s --mlir-disable-threading --one-shot-bufferize
// SYMPTOM: wrong-result, wrong result from one-shot-bufferize
// RIGHT: 1
// WRONG: 22000 (poison)
module {
  func.func @main() -> i32 {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %cst = arith.constant dense<0> : vector<2xi32>
    %cst_0 = arith.constant dense<1> : tensor<2x2xi32>
    %0 = vector.transfer_write %cst, %cst_0[%c0, %c0] {in_bounds = [true]} : vector<2xi32>, tensor<2x2xi32>
    %extracted = tensor.extract %0[%c1, %c1] : tensor<2x2xi32>
    return %extracted : i32
  }
}
