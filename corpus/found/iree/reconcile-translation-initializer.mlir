// RUN: iree-opt %s --mlir-disable-threading --iree-codegen-reconcile-translation-info
// SYMPTOM: crash, SIGSEGV in iree_compiler::ReconcileTranslationInfoPass::runOnOperation
module {
  util.initializer {
    util.return
  }
}
