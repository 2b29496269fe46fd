// RUN: iree-opt %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(iree-spirv-breakdown-large-vector))'
// SYMPTOM: wrong-result, wrong result from iree-spirv-breakdown-large-vector
// RIGHT: 16843009
// WRONG: 0
module {
  func.func @main() -> i32 {
    %cst = arith.constant dense<0> : vector<8xi8>
    %cst_0 = arith.constant dense<1> : vector<8xi8>
    %0 = arith.xori %cst, %cst_0 : vector<8xi8>
    %1 = vector.bitcast %0 : vector<8xi8> to vector<2xi32>
    %2 = vector.extract %1[0] : i32 from vector<2xi32>
    return %2 : i32
  }
}
