// RUN: iree-opt %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(iree-codegen-vector-transfer-lowering))'
// SYMPTOM: wrong-result, wrong result from iree-codegen-vector-transfer-lowering
// RIGHT: no fault
// WRONG: undefined behaviour: access out of bounds in memref.load
#map = affine_map<(d0, d1, d2) -> (0, 0, d0)>
module {
  func.func @entry(%arg0: memref<1x2x2xf16>) -> vector<2x2x2xf16> {
    %c0 = arith.constant 0 : index
    %cst = arith.constant 0.000000e+00 : f16
    %0 = vector.transfer_read %arg0[%c0, %c0, %c0], %cst {in_bounds = [true, true, false], permutation_map = #map} : memref<1x2x2xf16>, vector<2x2x2xf16>
    return %0 : vector<2x2x2xf16>
  }
  memref.global @input0 : memref<1x2x2xf16> = dense<1.000000e+00>
  func.func @main() {
    %0 = memref.get_global @input0 : memref<1x2x2xf16>
    %1 = call @entry(%0) : (memref<1x2x2xf16>) -> vector<2x2x2xf16>
    return
  }
}
