// RUN: mlir-opt-22 %s --mlir-disable-threading --arith-int-range-narrowing=int-bitwidths-supported=2
// SYMPTOM: wrong-result, wrong result from arith-int-range-narrowing
// RIGHT: 0
// WRONG: 140073125916672 (poison)
module {
  func.func @main() -> index {
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %0 = arith.remui %c2, %c3 : index
    %1 = arith.shrui %c2, %0 : index
    return %1 : index
  }
}
