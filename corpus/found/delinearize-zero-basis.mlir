// RUN: mlir-opt-22 %s --mlir-disable-threading --canonicalize
// SYMPTOM: crash, SIGFPE in affine::AffineDelinearizeIndexOp::fold
module {
  func.func @entry() -> index {
    %c0 = arith.constant 0 : index
    %0:2 = affine.delinearize_index %c0 into (%c0, %c0) : index, index
    return %0#0 : index
  }
}
