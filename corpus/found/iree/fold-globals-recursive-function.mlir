// RUN: iree-opt %s --mlir-disable-threading --iree-util-fold-globals
// SYMPTOM: hang, iree-util-fold-globals hangs
module {
  func.func @recursive1() {
    call @recursive1() : () -> ()
    return
  }
}
