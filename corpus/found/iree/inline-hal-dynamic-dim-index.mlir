// RUN: iree-opt %s --mlir-disable-threading --iree-hal-inline-conversion
// SYMPTOM: crash, SIGABRT in iree_compiler::BufferViewDimPattern
module {
  func.func @entry(%arg0: tensor<1xi4>, %arg1: index) {
    %dim = tensor.dim %arg0, %arg1 : tensor<1xi4>
    return
  }
}
