// RUN: mlir-opt-22 %s --mlir-disable-threading --scf-for-loop-peeling
// SYMPTOM: wrong-result, wrong result from scf-for-loop-peeling
// RIGHT: 1
// WRONG: 0
module {
  func.func @main() -> index {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %0 = scf.for %arg0 = %c2 to %c1 step %c2 iter_args(%arg1 = %c1) -> (index) {
      scf.yield %c0 : index
    }
    return %0 : index
  }
}
