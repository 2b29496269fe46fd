// RUN: mlir-opt-22 %s --mlir-disable-threading --convert-vector-to-scf=full-unroll
// SYMPTOM: wrong-result, wrong result from convert-vector-to-scf
// RIGHT: 1
// WRONG: 0
#map = affine_map<(d0, d1, d2) -> (d2, d0)>
module {
  memref.global @input0 : memref<2x1x2xi8> = dense<1>
  func.func @main() -> i8 {
    %c0_i8 = arith.constant 0 : i8
    %c0 = arith.constant 0 : index
    %0 = memref.get_global @input0 : memref<2x1x2xi8>
    %cst = arith.constant dense<[[false], [true]]> : vector<2x1xi1>
    %1 = vector.transfer_read %0[%c0, %c0, %c0], %c0_i8, %cst {in_bounds = [true, true], permutation_map = #map} : memref<2x1x2xi8>, vector<1x2xi8>
    %2 = vector.extract %1[0, 1] : i8 from vector<1x2xi8>
    return %2 : i8
  }
}
