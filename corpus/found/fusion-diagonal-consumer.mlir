// RUN: mlir-opt-22 %s --mlir-disable-threading --affine-loop-fusion
// SYMPTOM: wrong-result, wrong result from affine-loop-fusion
// RIGHT: 0
// WRONG: 1
module {
  memref.global @input1 : memref<2x2xi32> = dense<1>
  func.func @main() -> i32 {
    %c0_i32 = arith.constant 0 : i32
    %0 = memref.get_global @input1 : memref<2x2xi32>
    %c0 = arith.constant 0 : index
    affine.for %arg0 = 0 to 2 {
      affine.for %arg1 = 0 to 2 {
        affine.store %c0_i32, %0[%arg0, %arg1] : memref<2x2xi32>
      }
    }
    affine.for %arg0 = 0 to 2 {
      %2 = affine.load %0[%arg0, %arg0] : memref<2x2xi32>
    }
    %c1 = arith.constant 1 : index
    %1 = memref.load %0[%c0, %c1] : memref<2x2xi32>
    return %1 : i32
  }
}
