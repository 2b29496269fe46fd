// RUN: heir-opt %s --mlir-disable-threading --convert-tensor-to-scalars
// SYMPTOM: crash, SIGSEGV in convert-tensor-to-scalars
module {
  func.func @entry(%arg0: tensor<i8>) -> tensor<i1> {
    %0 = arith.trunci %arg0 : tensor<i8> to tensor<i1>
    return %0 : tensor<i1>
  }
}
