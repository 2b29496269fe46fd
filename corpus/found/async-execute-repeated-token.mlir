// RUN: mlir-opt-22 %s --mlir-disable-threading --async-to-async-runtime
// SYMPTOM: crash, SIGSEGV in async-to-async-runtime
module {
  func.func @entry(%arg0: !async.token) {
    %token, %bodyResults:2 = async.execute [%arg0, %arg0] -> (!async.value<!async.token>, !async.value<!async.token>) {
      async.yield %arg0, %arg0 : !async.token, !async.token
    }
    return
  }
}
