// RUN: mlir-opt-22 %s --mlir-disable-threading --affine-super-vectorize=virtual-vector-size=2
// SYMPTOM: wrong-result, wrong result from affine-super-vectorize
// RIGHT: 1
// WRONG: 0
module {
  memref.global @input0 : memref<2xi32> = dense<1>
  func.func @main() -> i32 {
    %c0_i32 = arith.constant 0 : i32
    %c1 = arith.constant 1 : index
    %0 = memref.get_global @input0 : memref<2xi32>
    affine.for %arg0 = 0 to 1 {
      affine.store %c0_i32, %0[%arg0] : memref<2xi32>
    }
    %1 = memref.load %0[%c1] : memref<2xi32>
    return %1 : i32
  }
}
