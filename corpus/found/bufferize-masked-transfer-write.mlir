// RUN: mlir-opt-22 %s --mlir-disable-threading --one-shot-bufferize
// SYMPTOM: wrong-result, wrong result from one-shot-bufferize
// RIGHT: 1
// WRONG: 0 (poison)
module {
  func.func @main() -> i32 {
    %c0 = arith.constant 0 : index
    %cst = arith.constant dense<1> : tensor<1x1x1xi32>
    %cst_0 = arith.constant dense<1> : vector<1x1x1xi32>
    %cst_1 = arith.constant dense<false> : vector<1x1x1xi1>
    %0 = vector.transfer_write %cst_0, %cst[%c0, %c0, %c0], %cst_1 {in_bounds = [true, true, true]} : vector<1x1x1xi32>, tensor<1x1x1xi32>
    %extracted = tensor.extract %0[%c0, %c0, %c0] : tensor<1x1x1xi32>
    return %extracted : i32
  }
}
