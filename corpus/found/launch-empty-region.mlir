// RUN: mlir-opt-22 %s --mlir-disable-threading
// SYMPTOM: crash, SIGSEGV in gpu::LaunchOp::verifyRegions
module {
  func.func @entry(%arg0: index) {
    "gpu.launch"(%arg0, %arg0, %arg0, %arg0, %arg0, %arg0) <{operandSegmentSizes = array<i32: 0, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0>}> ({
    }) : (index, index, index, index, index, index) -> ()
    return
  }
}
