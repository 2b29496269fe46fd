// RUN: heir-opt %s --mlir-disable-threading --annotate-secretness
// SYMPTOM: crash, SIGSEGV in annotate-secretness
module {
  func.func @entry() -> i32 {
    cf.br ^bb1
  ^bb1:  // 2 preds: ^bb0, ^bb1
    cf.br ^bb1
  }
}
