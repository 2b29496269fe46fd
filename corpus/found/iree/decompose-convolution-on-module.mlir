// RUN: iree-opt %s --mlir-disable-threading --iree-codegen-decompose-convolution-to-lower-dim-ops
// SYMPTOM: crash, SIGSEGV in iree_compiler::getComputeOps
module {
}
