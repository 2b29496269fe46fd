// RUN: mlir-opt-22 %s --mlir-disable-threading --sparse-tensor-codegen
// SYMPTOM: crash, SIGSEGV in SparseToPositionsConverter
#sparse = #sparse_tensor.encoding<{ map = (d0, d1, d2) -> (d0 : dense, d1 : dense, d2 floordiv 4 : dense, d2 mod 4 : structured[2, 4]), posWidth = 8, crdWidth = 8 }>
module {
  func.func @entry(%arg0: tensor<1x1x1xi0, #sparse>) {
    %0 = sparse_tensor.positions %arg0 {level = 1 : index} : tensor<1x1x1xi0, #sparse> to memref<?xi8>
    return
  }
}
