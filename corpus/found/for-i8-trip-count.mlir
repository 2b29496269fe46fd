// RUN: mlir-opt-22 %s --mlir-disable-threading --canonicalize
// SYMPTOM: wrong-result, wrong result from canonicalizing scf.for
// RIGHT: 0.0
// WRONG: 1.0
module {
  func.func @main() -> f32 {
    %c-100_i8 = arith.constant -100 : i8
    %c60_i8 = arith.constant 60 : i8
    %cst = arith.constant 0.000000e+00 : f32
    %cst_0 = arith.constant 1.000000e+00 : f32
    %0 = scf.for %arg0 = %c-100_i8 to %c60_i8 step %c60_i8 iter_args(%arg1 = %cst_0) -> (f32)  : i8 {
      scf.yield %cst : f32
    }
    return %0 : f32
  }
}
