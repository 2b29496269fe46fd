// RUN: mlir-opt-22 %s --mlir-disable-threading --affine-simplify-structures
// SYMPTOM: wrong-result, wrong result from affine-simplify-structures
// RIGHT: 0.0
// WRONG: 1.0
#set = affine_set<()[s0] : (0 ceildiv (s0 + 1) - 1 >= 0)>
module {
  func.func @main() -> f32 {
    %c0 = arith.constant 0 : index
    %cst = arith.constant 1.000000e+00 : f32
    %cst_0 = arith.constant 0.000000e+00 : f32
    %0 = affine.if #set()[%c0] -> f32 {
      affine.yield %cst : f32
    } else {
      affine.yield %cst_0 : f32
    }
    return %0 : f32
  }
}
