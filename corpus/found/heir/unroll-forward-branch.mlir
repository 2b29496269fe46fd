// RUN: heir-opt %s --mlir-disable-threading --unroll-and-forward
// SYMPTOM: crash, SIGSEGV in unroll-and-forward
module {
  func.func @entry() {
    cf.br ^bb1
  ^bb1:  // pred: ^bb0
    return
  }
}
