// RUN: mlir-opt-22 %s --mlir-disable-threading --sparse-tensor-codegen
// SYMPTOM: crash, SIGSEGV in sparse_tensor::genCast
#sparse = #sparse_tensor.encoding<{ map = (d0, d1) -> (d1 floordiv 2 : loose_compressed, d0 floordiv 2 : dense, d1 mod 2 : dense, d0 mod 2 : dense), posWidth = 8, crdWidth = 8 }>
module {
  func.func @entry(%arg0: tensor<1x1xi8, #sparse>, %arg1: index, %arg2: i8) {
    %inserted = tensor.insert %arg2 into %arg0[%arg1, %arg1] : tensor<1x1xi8, #sparse>
    return
  }
}
