// RUN: mlir-opt-22 %s --mlir-disable-threading
// SYMPTOM: crash, SIGSEGV in vector::TransferReadOp::verify
module {
  func.func @entry(%arg0: index) {
    %1 = "vector.transfer_read"(%arg0, %arg0) <{in_bounds = [], permutation_map = affine_map<(d0) -> (0)>, operandSegmentSizes = array<i32: 0, 1, 1, 0>}> : (index, index) -> vector<1xi32>
    return
  }
}
