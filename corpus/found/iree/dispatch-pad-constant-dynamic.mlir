// RUN: iree-opt %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(iree-dispatch-creation-form-dispatch-regions))'
// SYMPTOM: crash, SIGSEGV in iree-dispatch-creation-form-dispatch-regions
module {
  func.func @entry(%arg0: tensor<1xi32>, %arg1: i32) -> tensor<?xi32> {
    %c0 = arith.constant 0 : index
    %padded = tensor.pad %arg0 low[%c0] high[1] {
    ^bb0(%arg2: index):
      tensor.yield %arg1 : i32
    } : tensor<1xi32> to tensor<?xi32>
    return %padded : tensor<?xi32>
  }
}
