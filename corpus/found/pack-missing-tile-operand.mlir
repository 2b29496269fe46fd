// RUN: mlir-opt-22 %s --mlir-disable-threading
// SYMPTOM: crash, SIGSEGV in linalg::PackOp::verify
module {
  func.func @entry(%arg0: tensor<1xf16>) {
    %1 = "linalg.pack"(%arg0, %arg0) <{inner_dims_pos = array<i64>, static_inner_tiles = array<i64: -9223372036854775808>, operandSegmentSizes = array<i32: 1, 1, 0, 0>}> : (tensor<1xf16>, tensor<1xf16>) -> tensor<1xf16>
    return
  }
}
