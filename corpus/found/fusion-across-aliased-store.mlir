// RUN: mlir-opt-22 %s --mlir-disable-threading --affine-loop-fusion
// SYMPTOM: wrong-result, wrong result from affine-loop-fusion
// RIGHT: 0.0
// WRONG: 1.0
module {
  memref.global @input2 : memref<2x4xf32> = dense<1.000000e+00>
  func.func @main() -> f32 {
    %cst = arith.constant 0.000000e+00 : f32
    %c1 = arith.constant 1 : index
    %cst_0 = arith.constant 1.000000e+00 : f32
    %0 = memref.get_global @input2 : memref<2x4xf32>
    affine.for %arg0 = 0 to 4 {
      affine.store %cst_0, %0[1, %arg0] : memref<2x4xf32>
    }
    %transpose = memref.transpose %0 (d0, d1) -> (d0, d1) : memref<2x4xf32> to memref<2x4xf32>
    affine.store %cst, %transpose[1, 3] : memref<2x4xf32>
    affine.for %arg0 = 0 to 4 {
      %2 = affine.load %0[1, %arg0] : memref<2x4xf32>
    }
    %c3 = arith.constant 3 : index
    %1 = memref.load %0[%c1, %c3] : memref<2x4xf32>
    return %1 : f32
  }
}
