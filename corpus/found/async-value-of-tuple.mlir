// RUN: mlir-opt-22 %s --mlir-disable-threading --convert-async-to-llvm
// SYMPTOM: crash, SIGSEGV in RuntimeCreateOpLowering
module {
  func.func @entry() {
    %0 = async.runtime.create : !async.value<tuple<>>
    return
  }
}
