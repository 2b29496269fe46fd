// RUN: iree-opt %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(iree-dispatch-creation-convert-tensor-to-flow))'
// SYMPTOM: crash, SIGSEGV in iree_compiler::IREE::Flow::rewriteFlowDispatchRegionToFlowDispatchWorkgroups
module {
  func.func @entry(%arg0: tensor<1xi32>) {
    %inserted_slice = tensor.insert_slice %arg0 into %arg0[0] [1] [0] : tensor<1xi32> into tensor<1xi32>
    return
  }
}
