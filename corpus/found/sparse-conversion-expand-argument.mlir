// RUN: mlir-opt-22 %s --mlir-disable-threading --sparse-tensor-conversion
// SYMPTOM: crash, SIGSEGV in SparseTensorExpandConverter
#sparse = #sparse_tensor.encoding<{ map = (d0) -> (d0 : compressed), posWidth = 32, crdWidth = 32 }>
module {
  func.func @entry(%arg0: tensor<1xf32, #sparse>) {
    %values, %filled, %added, %count = sparse_tensor.expand %arg0 : tensor<1xf32, #sparse> to memref<?xf32>, memref<?xi1>, memref<?xindex>
    return
  }
}
