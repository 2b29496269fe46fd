// RUN: mlir-opt-22 %s --mlir-disable-threading --arith-expand
// SYMPTOM: wrong-result, wrong result from arith-expand on arith.floordivsi
// RIGHT: -1
// WRONG: 18446744073709551615
module {
  func.func @entry(%arg0: i128) -> i128 {
    %c-2_i128 = arith.constant -2 : i128
    %0 = arith.floordivsi %arg0, %c-2_i128 : i128
    return %0 : i128
  }
  func.func @main() -> i128 {
    %c1_i128 = arith.constant 1 : i128
    %0 = call @entry(%c1_i128) : (i128) -> i128
    return %0 : i128
  }
}
