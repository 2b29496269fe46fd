// RUN: iree-opt %s --mlir-disable-threading --iree-convert-to-nvvm
// SYMPTOM: crash, SIGSEGV in iree_compiler::ConvertToNVVMPass::runOnOperation
module {
}
