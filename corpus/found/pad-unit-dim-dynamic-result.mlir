// RUN: mlir-opt-22 %s --mlir-disable-threading --linalg-fold-unit-extent-dims
// SYMPTOM: crash, SIGSEGV in DropPadUnitDims
module {
  func.func @entry(%arg0: i32, %arg1: tensor<1x2xi32>) {
    %c0 = arith.constant 0 : index
    %padded = tensor.pad %arg1 low[%c0, 2] high[0, 1] {
    ^bb0(%arg2: index, %arg3: index):
      tensor.yield %arg0 : i32
    } : tensor<1x2xi32> to tensor<?x5xi32>
    return
  }
}
