// RUN: iree-opt %s --mlir-disable-threading --iree-vmvx-lower-linalg-microkernels
// SYMPTOM: crash, SIGSEGV in iree_compiler::LinalgFillConversion
module {
  func.func @entry(%arg0: tensor<1x1xi24>, %arg1: i24) -> tensor<1x1xi24> {
    %0 = linalg.fill ins(%arg1 : i24) outs(%arg0 : tensor<1x1xi24>) -> tensor<1x1xi24>
    return %0 : tensor<1x1xi24>
  }
}
