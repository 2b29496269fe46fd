// RUN: mlir-opt-22 %s --mlir-disable-threading --canonicalize
// SYMPTOM: crash, SIGSEGV in arith::UIToFPOp::fold
module {
  func.func @entry() -> tensor<1x1x1x1xf32> {
    %cst = arith.constant dense<[[[[0]]]]> : tensor<1x1x1x1xi0>
    %0 = arith.uitofp %cst : tensor<1x1x1x1xi0> to tensor<1x1x1x1xf32>
    return %0 : tensor<1x1x1x1xf32>
  }
}
