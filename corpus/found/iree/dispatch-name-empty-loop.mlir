// RUN: iree-opt %s --mlir-disable-threading --iree-transformation-pipeline
// SYMPTOM: crash, SIGFPE in iree_compiler::IREE::Flow::summarizeDispatchRegion
module {
  func.func @entry(%arg0: tensor<1x1x0x1x1xf32>, %arg1: tensor<1x1x1x1x1xf32>) -> tensor<1x1x1x1x1xf32> {
    %0 = linalg.batch_mmt4d ins(%arg0, %arg0 : tensor<1x1x0x1x1xf32>, tensor<1x1x0x1x1xf32>) outs(%arg1 : tensor<1x1x1x1x1xf32>) -> tensor<1x1x1x1x1xf32>
    return %0 : tensor<1x1x1x1x1xf32>
  }
}
