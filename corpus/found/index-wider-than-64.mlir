// RUN: mlir-opt-22 %s --mlir-disable-threading --convert-index-to-llvm=index-bitwidth=100
// SYMPTOM: crash, SIGSEGV in ConvertIndexConstant
module {
  func.func @entry() {
    %idx1 = index.constant 1
    return
  }
}
