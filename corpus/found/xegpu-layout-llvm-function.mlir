// RUN: mlir-opt-22 %s --mlir-disable-threading --xegpu-propagate-layout
// SYMPTOM: crash, SIGSEGV in xegpu-propagate-layout
module {
  llvm.func @callee1()
}
