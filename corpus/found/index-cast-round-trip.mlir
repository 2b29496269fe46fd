// RUN: mlir-opt-22 %s --mlir-disable-threading --canonicalize
// SYMPTOM: wrong-result, wrong result from canonicalizing arith.index_cast
// RIGHT: -1
// WRONG: 1
module {
  func.func @entry(%arg0: index) -> index {
    %0 = arith.index_cast %arg0 : index to i1
    %1 = arith.index_cast %0 : i1 to index
    return %1 : index
  }
  func.func @main() -> index {
    %c1 = arith.constant 1 : index
    %0 = call @entry(%c1) : (index) -> index
    return %0 : index
  }
}
