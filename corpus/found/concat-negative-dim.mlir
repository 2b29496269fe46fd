// RUN: mlir-opt-22 %s --mlir-disable-threading
// SYMPTOM: crash, SIGSEGV in tensor::ConcatOp::verify
module {
  func.func @entry(%arg0: tensor<1xf32>) {
    %1 = "tensor.concat"(%arg0) <{dim = -1 : i64}> : (tensor<1xf32>) -> tensor<1xf32>
    return
  }
}
