// RUN: mlir-opt-22 %s --mlir-disable-threading --canonicalize
// SYMPTOM: crash, SIGSEGV in composeReassociationIndices
module {
  func.func @entry(%arg0: tensor<1xi64>) -> tensor<1x1x1xi64> {
    %expanded = tensor.expand_shape %arg0 [[4294967296, 1]] output_shape [1, 1] : tensor<1xi64> into tensor<1x1xi64>
    %expanded_0 = tensor.expand_shape %expanded [[0], [1, 2]] output_shape [1, 1, 1] : tensor<1x1xi64> into tensor<1x1x1xi64>
    return %expanded_0 : tensor<1x1x1xi64>
  }
}
