// RUN: mlir-opt-22 %s --mlir-disable-threading --canonicalize
// SYMPTOM: wrong-result, wrong result from canonicalizing vector.mask and vector.multi_reduction
// RIGHT: 0.0
// WRONG: 1.0
module {
  func.func @main() -> f32 {
    %cst = arith.constant 0.000000e+00 : f32
    %cst_0 = arith.constant dense<1.000000e+00> : vector<1xf32>
    %cst_1 = arith.constant dense<false> : vector<1xi1>
    %0 = vector.mask %cst_1 { vector.multi_reduction <mul>, %cst_0, %cst [0] : vector<1xf32> to f32 } : vector<1xi1> -> f32
    return %0 : f32
  }
}
