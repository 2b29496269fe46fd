// RUN: mlir-opt-22 %s --mlir-disable-threading --math-expand-ops
// SYMPTOM: wrong-result, wrong result from math-expand-ops on math.ctlz
// RIGHT: 6
// WRONG: 4
module {
  func.func @entry(%arg0: i7) -> i7 {
    %0 = math.ctlz %arg0 : i7
    return %0 : i7
  }
  func.func @main() -> i7 {
    %c1_i7 = arith.constant 1 : i7
    %0 = call @entry(%c1_i7) : (i7) -> i7
    return %0 : i7
  }
}
