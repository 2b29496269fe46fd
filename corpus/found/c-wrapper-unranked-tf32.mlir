// RUN: mlir-opt-22 %s --mlir-disable-threading --lower-host-to-llvm
// SYMPTOM: crash, SIGSEGV in convertFuncOpToLLVMFuncOp
module {
  func.func private @entry(memref<*xtf32>)
}
