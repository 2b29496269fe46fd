// RUN: iree-opt %s --mlir-disable-threading --canonicalize
// SYMPTOM: crash, SIGSEGV in iree_compiler::IREE::Flow::TensorStoreOp::fold
module {
  func.func @entry() -> tensor<1xi32> {
    %c0_i32 = arith.constant 0 : i32
    %cst = arith.constant dense<1> : tensor<1xi32>
    %0 = flow.tensor.store %c0_i32, %cst : tensor<1xi32>
    return %0 : tensor<1xi32>
  }
}
