// RUN: heir-opt %s --mlir-disable-threading --generate-param-bfv
// SYMPTOM: crash, SIGSEGV in generate-param-bfv
module {
  func.func @entry(%arg0: tensor<1xf32>, %arg1: i32, %arg2: index) {
    %0 = affine.for %arg3 = 0 to 1 iter_args(%arg4 = %arg1) -> (i32) {
      %1 = tensor_ext.rotate %arg0, %arg2 : tensor<1xf32>, index
      affine.yield %arg1 : i32
    }
    return
  }
}
