// RUN: iree-opt %s --mlir-disable-threading --canonicalize
// SYMPTOM: crash, SIGSEGV in iree_compiler::IREE::Stream::ElideImmediateHostAwaits::matchAndRewrite
module {
  func.func @entry(%arg0: !stream.resource<external>, %arg1: index) -> !stream.resource<external> {
    %2 = "stream.timepoint.await"(%arg0, %arg1) <{operandSegmentSizes = array<i32: 1, 1, 0>}> : (!stream.resource<external>, index) -> !stream.resource<external>
    return %2 : !stream.resource<external>
  }
}
