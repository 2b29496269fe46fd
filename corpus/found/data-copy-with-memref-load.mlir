// RUN: mlir-opt-22 %s --mlir-disable-threading --affine-data-copy-generate
// SYMPTOM: wrong-result, wrong result from affine-data-copy-generate
// RIGHT: 0.0
// WRONG: 1.0
module {
  memref.global @input1 : memref<1xf32> = dense<1.000000e+00>
  func.func @main() -> f32 {
    %c0 = arith.constant 0 : index
    %cst = arith.constant 0.000000e+00 : f32
    %0 = memref.get_global @input1 : memref<1xf32>
    affine.for %arg0 = 0 to 1 {
      %2 = memref.load %0[%c0] : memref<1xf32>
      %3 = affine.load %0[0] : memref<1xf32>
      affine.store %cst, %0[0] : memref<1xf32>
    }
    %1 = memref.load %0[%c0] : memref<1xf32>
    return %1 : f32
  }
}
