// RUN: iree-opt %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(iree-spirv-vectorize-load-store))'
// SYMPTOM: crash, SIGSEGV in vector::TransferReadOp::getEffects
#map = affine_map<(d0, d1) -> (0, 0)>
module {
  func.func @entry(%arg0: index, %arg1: vector<1xi16>, %arg2: tensor<1x1xi16>, %arg3: i16) -> vector<1x1xi16> {
    %0 = vector.transfer_write %arg1, %arg2[%arg0, %arg0] {in_bounds = [true]} : vector<1xi16>, tensor<1x1xi16>
    %1 = vector.transfer_read %0[%arg0, %arg0], %arg3 {permutation_map = #map} : tensor<1x1xi16>, vector<1x1xi16>
    return %1 : vector<1x1xi16>
  }
}
