// RUN: mlir-opt-22 %s --mlir-disable-threading --sparse-assembler
// SYMPTOM: crash, fatal error: SmallVector unable to grow. Requested capacity (94851479306736) is larger than... in sparse_tensor::SparseTensorEncodingAttr::translateShape
#sparse = #sparse_tensor.encoding<{ map = (d0, d1) -> (d0 : loose_compressed, d1 : compressed) }>
module {
  func.func @alone(%arg0: !sparse_tensor.storage_specifier<#sparse>) {
    return
  }
}
