// RUN: mlir-opt-22 %s --mlir-disable-threading --canonicalize
// SYMPTOM: crash, SIGSEGV in CmpFIntToFPConst
module {
  func.func @entry(%arg0: i32) -> i1 {
    %cst = arith.constant 0.000000e+00 : f32
    %0 = arith.sitofp %arg0 : i32 to f32
    %1 = arith.cmpf false, %0, %cst : f32
    return %1 : i1
  }
}
