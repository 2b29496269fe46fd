// RUN: mlir-opt-22 %s --mlir-disable-threading --sparse-tensor-codegen
// SYMPTOM: crash, SIGSEGV in sparse_tensor::SparseTensorEncodingAttr::withoutBitWidths
#sparse = #sparse_tensor.encoding<{ map = (d0, d1, d2) -> (d1 : compressed, d0 : compressed(nonordered), d2 : loose_compressed) }>
module {
  func.func @entry(%arg0: tensor<1x1x1xf32>) {
    %0 = sparse_tensor.convert %arg0 : tensor<1x1x1xf32> to tensor<1x1x1xf32, #sparse>
    return
  }
}
