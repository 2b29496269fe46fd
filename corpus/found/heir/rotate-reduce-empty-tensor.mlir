// RUN: heir-opt %s --mlir-disable-threading --rotate-and-reduce
// SYMPTOM: crash, SIGFPE in rotate-and-reduce
module {
  func.func @entry(%arg0: tensor<0xi8>) {
    %c0 = arith.constant 0 : index
    %extracted = tensor.extract %arg0[%c0] : tensor<0xi8>
    return
  }
}
