// RUN: mlir-opt-22 %s --mlir-disable-threading --sparse-tensor-conversion
// SYMPTOM: crash, SIGSEGV in sparse_tensor::primaryTypeFunctionSuffix
#sparse = #sparse_tensor.encoding<{ map = (d0, d1) -> (d0 : compressed(nonunique), d1 : singleton) }>
module {
  func.func @entry(%arg0: tensor<1x1xi1, #sparse>) -> memref<?xi1> {
    %0 = sparse_tensor.values %arg0 : tensor<1x1xi1, #sparse> to memref<?xi1>
    return %0 : memref<?xi1>
  }
}
