// RUN: heir-opt %s --mlir-disable-threading --arith-to-cggi
// SYMPTOM: crash, SIGSEGV in arith-to-cggi
module {
  func.func @entry(%arg0: tensor<1x1x1x1xi32>, %arg1: tensor<1x1xi32>) -> tensor<1x1xi32> {
    %unpack = linalg.unpack %arg0 inner_dims_pos = [1, 0] inner_tiles = [1, 1] into %arg1 : tensor<1x1x1x1xi32> -> tensor<1x1xi32>
    return %unpack : tensor<1x1xi32>
  }
}
