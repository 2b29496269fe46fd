// RUN: mlir-opt-22 %s --mlir-disable-threading --sparsification-and-bufferization
// SYMPTOM: hang, sparsification-and-bufferization hangs in NewRewriter
#sparse = #sparse_tensor.encoding<{ map = (d0) -> (d0 : dense), crdWidth = 16 }>
module {
  func.func @entry(%arg0: i32) -> tensor<1xf32, #sparse> {
    %0 = sparse_tensor.new %arg0 : i32 to tensor<1xf32, #sparse>
    return %0 : tensor<1xf32, #sparse>
  }
}
