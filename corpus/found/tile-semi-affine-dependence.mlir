// RUN: mlir-opt-22 %s --mlir-disable-threading --affine-loop-tile
// SYMPTOM: wrong-result, wrong result from affine-loop-tile
// RIGHT: 25.0
// WRONG: 49.0
module {
  func.func @entry(%arg0: index, %arg1: memref<3x3x3xf32>) {
    affine.for %arg2 = 1 to 5 {
      affine.for %arg3 = -2 to 0 {
        affine.for %arg4 = 1 to 4 {
          %0 = affine.load %arg1[0, 0, (%arg4 * symbol(%arg0)) mod 3] : memref<3x3x3xf32>
          affine.store %0, %arg1[%arg2 mod 2, %arg3 mod 2, %arg4 - 1] : memref<3x3x3xf32>
        }
      }
    }
    return
  }
  memref.global @input0 : memref<3x3x3xf32> = dense<[[[5.500000e+01, 2.500000e+01, 4.900000e+01], [5.700000e+01, 2.700000e+01, 3.000000e+00], [1.700000e+01, 3.300000e+01, 3.200000e+01]], [[2.600000e+01, 5.900000e+01, 5.100000e+01], [5.400000e+01, 2.000000e+01, 3.100000e+01], [2.300000e+01, 3.800000e+01, 5.800000e+01]], [[5.900000e+01, 1.400000e+01, 3.300000e+01], [9.000000e+00, 1.900000e+01, 9.000000e+00], [4.900000e+01, 7.000000e+00, 4.000000e+01]]]>
  func.func @main() -> f32 {
    %c1 = arith.constant 1 : index
    %0 = memref.get_global @input0 : memref<3x3x3xf32>
    call @entry(%c1, %0) : (index, memref<3x3x3xf32>) -> ()
    %1 = memref.load %0[%c1, %c1, %c1] : memref<3x3x3xf32>
    return %1 : f32
  }
}
