// RUN: iree-opt %s --mlir-disable-threading --iree-amdgpu-emulate-narrow-type
// SYMPTOM: crash, SIGFPE in memref::populateMemRefNarrowTypeEmulationConversions
module {
  func.func private @entry(memref<1xi0>)
}
