// RUN: iree-opt %s --mlir-disable-threading --iree-tflite-wrap-entry-points
// SYMPTOM: crash, SIGSEGV in iree_compiler::IREE::TFLite::WrapEntryPointsPass::createDynamicDimGlobals
module {
  util.func public @__query_instruments(%arg0: index) {
    util.return
  }
}
