// RUN: iree-opt %s --mlir-disable-threading --iree-spirv-convert-gpu-target
// SYMPTOM: crash, SIGSEGV in iree_compiler::SPIRVConvertGPUTargetPass::runOnOperation
module {
}
