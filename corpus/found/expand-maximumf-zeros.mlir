// RUN: mlir-opt-22 %s --mlir-disable-threading --arith-expand
// SYMPTOM: wrong-result, wrong result from arith-expand on arith.maximumf
// RIGHT: 0.0
// WRONG: -0.0
module {
  func.func @entry(%arg0: f32) -> f32 {
    %cst = arith.constant -0.000000e+00 : f32
    %0 = arith.maximumf %arg0, %cst : f32
    return %0 : f32
  }
  func.func @main() -> f32 {
    %cst = arith.constant 0.000000e+00 : f32
    %0 = call @entry(%cst) : (f32) -> f32
    return %0 : f32
  }
}
