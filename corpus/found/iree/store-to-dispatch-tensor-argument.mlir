// RUN: iree-opt %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(iree-codegen-bufferize-copy-only-dispatches))'
// SYMPTOM: crash, SIGSEGV in iree_compiler::findOrCreateSubspanBuffer
module {
  func.func @alone(%arg0: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<1x1x1x1xi2>>) {
    %cst = arith.constant dense<0> : tensor<1xi2>
    iree_tensor_ext.dispatch.tensor.store %cst, %arg0, offsets = [0, 0, 0, 0], sizes = [1, 1, 1, 1], strides = [1, 1, 1, 1] : tensor<1xi2> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<1x1x1x1xi2>>
    return
  }
}
