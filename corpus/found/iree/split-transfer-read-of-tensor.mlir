// RUN: iree-opt %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(iree-llvmcpu-virtual-vector-lowering{split-transfers=linalg-copy}))'
// SYMPTOM: crash, SIGSEGV in vector::splitFullAndPartialTransfer
#map = affine_map<(d0, d1) -> (d1, d0)>
module {
  func.func @entry(%arg0: tensor<1x1xf32>, %arg1: f32, %arg2: index) -> vector<1x1xf32> {
    %0 = vector.transfer_read %arg0[%arg2, %arg2], %arg1 {in_bounds = [false, true], permutation_map = #map} : tensor<1x1xf32>, vector<1x1xf32>
    return %0 : vector<1x1xf32>
  }
}
