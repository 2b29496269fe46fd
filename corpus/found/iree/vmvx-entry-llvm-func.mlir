// RUN: iree-opt %s --mlir-disable-threading --iree-vmvx-conversion
// SYMPTOM: crash, SIGSEGV in LLVM::LLVMFuncOp::getResultTypes
module {
  llvm.func @callee1() {
    llvm.return
  }
}
