// RUN: iree-opt %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(iree-codegen-llvmcpu-vector-lowering-pipeline))'
// SYMPTOM: wrong-result, wrong result from folding vector.transfer_read
// RIGHT: 0
// WRONG: 1
#map = affine_map<(d0, d1) -> (d0)>
module {
  func.func @main() -> i32 {
    %c0_i32 = arith.constant 0 : i32
    %cst = arith.constant dense<1> : tensor<1x1xi32>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %0 = vector.transfer_read %cst[%c1, %c0], %c0_i32 {permutation_map = #map} : tensor<1x1xi32>, vector<1xi32>
    %1 = vector.extract %0[0] : i32 from vector<1xi32>
    return %1 : i32
  }
}
