// RUN: mlir-opt-22 %s --mlir-disable-threading --convert-tensor-to-spirv
// SYMPTOM: crash, SIGSEGV in TruncIPattern
module {
  func.func @entry(%arg0: tensor<1x1x1x1x1xi32>) {
    %0 = arith.trunci %arg0 : tensor<1x1x1x1x1xi32> to tensor<1x1x1x1x1xi8>
    return
  }
}
