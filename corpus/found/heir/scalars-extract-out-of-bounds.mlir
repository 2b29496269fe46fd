// RUN: heir-opt %s --mlir-disable-threading --convert-tensor-to-scalars
// SYMPTOM: crash, SIGSEGV in heir::ConvertExtractOp
module {
  func.func @entry(%arg0: tensor<1xf32>) {
    %c65536 = arith.constant 65536 : index
    %extracted = tensor.extract %arg0[%c65536] : tensor<1xf32>
    return
  }
}
