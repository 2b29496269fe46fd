// RUN: iree-opt %s --mlir-disable-threading --iree-convert-to-spirv
// SYMPTOM: crash, SIGSEGV in iree_compiler::ConvertToSPIRVPass::runOnOperation
module {
  util.initializer {
  }
}
