// RUN: mlir-opt-22 %s --mlir-disable-threading '--one-shot-bufferize=bufferize-function-boundaries=true function-boundary-type-conversion=identity-layout-map must-infer-memory-space=true'
// SYMPTOM: crash, SIGSEGV in bufferization::getBufferType
module {
  func.func @entry(%arg0: tensor<1x1x1x1x1xi32>, %arg1: tensor<1x1x1xi32>) {
    %0 = linalg.pooling_ndhwc_min ins(%arg0, %arg1 : tensor<1x1x1x1x1xi32>, tensor<1x1x1xi32>) outs(%arg0 : tensor<1x1x1x1x1xi32>) -> tensor<1x1x1x1x1xi32>
    return
  }
}
