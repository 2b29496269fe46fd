// RUN: iree-opt %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(iree-spirv-emulate-i64))'
// SYMPTOM: crash, SIGSEGV in iree_compiler::SPIRVEmulateI64Pass::runOnOperation
module {
  func.func private @number1()
}
