// RUN: iree-opt %s --mlir-disable-threading --canonicalize
// SYMPTOM: crash, SIGSEGV in iree_compiler::IREE::Flow::DispatchWorkgroupsOp::getResultAccess
module {
  func.func @alone(%arg0: i8, %arg1: i32) -> i32 {
    %0 = flow.dispatch.workgroups(%arg0, %arg0, %arg1) : (i8, i8, i32) -> i32 =
        (%arg2: i32, %arg3: i32, %arg4: i32) {
      flow.return
    }
    return %0 : i32
  }
}
