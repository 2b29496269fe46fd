// RUN: iree-opt %s --mlir-disable-threading --iree-dispatch-creation-assign-data-tiling-encodings
// SYMPTOM: crash, SIGSEGV in iree_compiler::IREE::Flow::ResolveShapedDim::matchAndRewrite
module {
  func.func @entry(%arg0: tensor<*xi16>) -> index {
    %c0 = arith.constant 0 : index
    %dim = tensor.dim %arg0, %c0 : tensor<*xi16>
    return %dim : index
  }
}
