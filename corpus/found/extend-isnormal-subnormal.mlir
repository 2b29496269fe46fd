// RUN: mlir-opt-22 %s --mlir-disable-threading --math-extend-to-supported-types
// SYMPTOM: wrong-result, wrong result from math-extend-to-supported-types
// RIGHT: 0
// WRONG: 1
module {
  func.func @entry(%arg0: f16) -> i1 {
    %0 = math.isnormal %arg0 : f16
    return %0 : i1
  }
  func.func @main() -> i1 {
    %cst = arith.constant -5.960460e-08 : f16
    %0 = call @entry(%cst) : (f16) -> i1
    return %0 : i1
  }
}
