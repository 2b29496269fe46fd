// RUN: mlir-opt-22 %s --mlir-disable-threading --affine-loop-invariant-code-motion
// SYMPTOM: wrong-result, wrong result from affine-loop-invariant-code-motion
// RIGHT: 0
// WRONG: 1
module {
  func.func @main() -> i32 {
    %c0_i32 = arith.constant 0 : i32
    %c1_i32 = arith.constant 1 : i32
    %alloca = memref.alloca() : memref<i32>
    affine.store %c0_i32, %alloca[] : memref<i32>
    affine.for %arg0 = 0 to 0 {
      affine.store %c1_i32, %alloca[] : memref<i32>
    }
    %0 = affine.load %alloca[] : memref<i32>
    return %0 : i32
  }
}
