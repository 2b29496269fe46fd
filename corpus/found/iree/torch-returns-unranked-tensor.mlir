// RUN: iree-opt %s --mlir-disable-threading --torch-iree-func-conversion
// SYMPTOM: crash, torch-iree-func-conversion leaves IR that crashes the verifier or the printer
module {
  func.func @entry(%arg0: tensor<f8E4M3FNUZ>, %arg1: tensor<f8E4M3FNUZ>) -> tensor<*xf8E4M3FNUZ> {
    %0 = tosa.maximum %arg0, %arg1 : (tensor<f8E4M3FNUZ>, tensor<f8E4M3FNUZ>) -> tensor<*xf8E4M3FNUZ>
    return %0 : tensor<*xf8E4M3FNUZ>
  }
}
