// RUN: iree-opt %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(iree-eliminate-empty-tensors))'
// SYMPTOM: crash, SIGSEGV in fillStructuredOpRegion
module {
  func.func @entry(%arg0: tensor<1xi1>) -> tensor<?xi1> {
    %c0 = arith.constant 0 : index
    %true = arith.constant true
    %padded = tensor.pad %arg0 low[%c0] high[0] {
    ^bb0(%arg1: index):
      tensor.yield %true : i1
    } : tensor<1xi1> to tensor<?xi1>
    return %padded : tensor<?xi1>
  }
}
