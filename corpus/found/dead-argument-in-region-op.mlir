// RUN: mlir-opt-22 %s --mlir-disable-threading --remove-dead-values
// SYMPTOM: crash, SIGSEGV in remove-dead-values
module {
  func.func private @async_dispatch_fn(%arg0: index, %arg1: i1) {
    %0 = scf.while : () -> index {
      scf.condition(%arg1) %arg0 : index
    } do {
    ^bb0(%arg2: index):
      func.call @async_dispatch_fn(%arg0, %arg1) : (index, i1) -> ()
      scf.yield
    }
    return
  }
}
