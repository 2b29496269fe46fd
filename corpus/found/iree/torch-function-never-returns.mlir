// RUN: iree-opt %s --mlir-disable-threading --torch-lower-to-backend-contract
// SYMPTOM: crash, SIGSEGV in torch::Torch::RefinePublicReturnPass::runOnOperation
module {
  func.func @alone() {
    cf.br ^bb1
  ^bb1:  // 2 preds: ^bb0, ^bb1
    cf.br ^bb1
  }
}
