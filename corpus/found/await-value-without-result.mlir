// RUN: mlir-opt-22 %s --mlir-disable-threading
// SYMPTOM: crash, SIGSEGV in async::AwaitOp::verify
module {
  func.func @entry(%arg0: !async.value<bf16>) {
    "async.await"(%arg0) : (!async.value<bf16>) -> ()
    return
  }
}
