// RUN: mlir-opt-22 %s --mlir-disable-threading --canonicalize
// SYMPTOM: crash, SIGSEGV in TensorCastConstShape
module {
  func.func @entry(%arg0: tensor<1xf16>) -> !shape.shape {
    %0 = shape.shape_of %arg0 : tensor<1xf16> -> !shape.shape
    return %0 : !shape.shape
  }
}
