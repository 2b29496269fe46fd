// RUN: mlir-opt-22 %s --mlir-disable-threading --sparse-tensor-codegen
// SYMPTOM: crash, SIGSEGV in SparseExpandConverter
#sparse = #sparse_tensor.encoding<{ map = (d0, d1) -> (d0 : loose_compressed, d1 : loose_compressed) }>
module {
  func.func @entry(%arg0: tensor<?x?xf32, #sparse>) {
    %values, %filled, %added, %count = sparse_tensor.expand %arg0 : tensor<?x?xf32, #sparse> to memref<?xf32>, memref<?xi1>, memref<?xindex>
    return
  }
}
