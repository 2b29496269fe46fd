// RUN: iree-opt %s --mlir-disable-threading --iree-convert-to-rocdl
// SYMPTOM: crash, SIGSEGV in iree_compiler::ConvertToROCDLPass::runOnOperation
module {
}
