// RUN: iree-opt %s --mlir-disable-threading --iree-vm-conversion
// SYMPTOM: crash, SIGSEGV in iree_compiler::GlobalOpConversion::matchAndRewrite
module {
  util.global public @__hoisted_i128 : i128
}
