// RUN: iree-opt %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(iree-llvmcpu-tile-to-vector-size))'
// SYMPTOM: crash, SIGSEGV in linalg::populateLinalgTilingCanonicalizationPatterns
module {
  func.func private @entry()
}
