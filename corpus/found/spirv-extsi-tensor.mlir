// RUN: mlir-opt-22 %s --mlir-disable-threading --convert-tensor-to-spirv
// SYMPTOM: crash, SIGSEGV in ExtSIPattern
module {
  func.func @entry(%arg0: tensor<1x1xi8>) {
    %0 = arith.extsi %arg0 : tensor<1x1xi8> to tensor<1x1xi16>
    return
  }
}
