// RUN: mlir-opt-22 %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(affine-loop-unroll))'
// SYMPTOM: wrong-result, wrong result from affine-loop-unroll
// RIGHT: 1
// WRONG: 0
#map = affine_map<()[s0] -> (s0 - 1)>
module {
  memref.global @input2 : memref<1x1xi32> = dense<1>
  func.func @main() -> i32 {
    %c0_i32 = arith.constant 0 : i32
    %c0 = arith.constant 0 : index
    %0 = memref.get_global @input2 : memref<1x1xi32>
    affine.for %arg0 = 0 to #map()[%c0] {
      linalg.map outs(%0 : memref<1x1xi32>)
        (%init: i32) {
          linalg.yield %c0_i32 : i32
        }
    }
    %1 = memref.load %0[%c0, %c0] : memref<1x1xi32>
    return %1 : i32
  }
}
