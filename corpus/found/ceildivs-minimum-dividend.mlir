// RUN: mlir-opt-22 %s --mlir-disable-threading --canonicalize
// SYMPTOM: wrong-result, wrong result from folding index.ceildivs
// RIGHT: -4611686018427387904
// WRONG: 4611686018427387904
module {
  func.func @main() -> index {
    %c-9223372036854775808 = arith.constant -9223372036854775808 : index
    %c2 = arith.constant 2 : index
    %0 = index.ceildivs %c-9223372036854775808, %c2
    return %0 : index
  }
}
