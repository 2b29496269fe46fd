// RUN: iree-opt %s --mlir-disable-threading
// SYMPTOM: crash, SIGSEGV in iree_compiler::IREE::Stream::verifyAllResourcesCaptured
module {
  func.func @entry(%arg0: !stream.resource<external>, %arg1: index) {
    %2 = "stream.cmd.execute"(%arg0, %arg0, %arg1, %arg1) <{operandSegmentSizes = array<i32: 2, 2, 0>}> ({
    }) : (!stream.resource<external>, !stream.resource<external>, index, index) -> !stream.timepoint
    return
  }
}
