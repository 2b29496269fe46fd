// RUN: mlir-opt-22 %s --mlir-disable-threading --canonicalize
// SYMPTOM: wrong-result, wrong result from canonicalizing scf.if
// RIGHT: 0.0
// WRONG: 1.0
module {
  func.func @main() -> f32 {
    %c0_i32 = arith.constant 0 : i32
    %cst = arith.constant 0.000000e+00 : f32
    %cst_0 = arith.constant 1.000000e+00 : f32
    %c1_i32 = arith.constant 1 : i32
    %0:3 = scf.while (%arg0 = %c0_i32, %arg1 = %cst_0) : (i32, f32) -> (f32, f32, f32) {
      %1 = arith.cmpi slt, %arg0, %c1_i32 : i32
      %2 = scf.if %1 -> (f32) {
        scf.yield %cst : f32
      } else {
        scf.yield %cst_0 : f32
      }
      scf.condition(%1) %arg1, %2, %2 : f32, f32, f32
    } do {
    ^bb0(%arg0: f32, %arg1: f32, %arg2: f32):
      scf.yield %c1_i32, %arg2 : i32, f32
    }
    return %0#0 : f32
  }
}
