// RUN: iree-opt %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(iree-codegen-vector-transfer-lowering))'
// SYMPTOM: crash, fatal error: Building op `tensor.dim` but it isn't known in this MLIRContext: the dialect may... in vector::createOrFoldDimOp
#map = affine_map<(d0, d1, d2) -> (d1)>
module {
  func.func @entry(%arg0: tensor<1x1x1xf32>, %arg1: index, %arg2: vector<1xf32>) -> tensor<1x1x1xf32> {
    %0 = vector.transfer_write %arg2, %arg0[%arg1, %arg1, %arg1] {permutation_map = #map} : vector<1xf32>, tensor<1x1x1xf32>
    return %0 : tensor<1x1x1xf32>
  }
}
