// RUN: mlir-opt-22 %s --mlir-disable-threading --affine-loop-normalize=promote-single-iter=true
// SYMPTOM: wrong-result, wrong result from affine-loop-normalize
// RIGHT: 1
// WRONG: 0
#map = affine_map<() -> (0, 2)>
module {
  memref.global @input1 : memref<4x1xi32> = dense<1>
  func.func @main() -> i32 {
    %c0_i32 = arith.constant 0 : i32
    %c0 = arith.constant 0 : index
    %0 = memref.get_global @input1 : memref<4x1xi32>
    affine.for %arg0 = -1 to 0 {
      affine.for %arg1 = 1 to min #map() {
        affine.store %c0_i32, %0[%arg0 + 3, 0] : memref<4x1xi32>
      }
    }
    %c2 = arith.constant 2 : index
    %1 = memref.load %0[%c2, %c0] : memref<4x1xi32>
    return %1 : i32
  }
}
