// RUN: mlir-opt-22 %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(affine-loop-unroll-jam))'
// SYMPTOM: wrong-result, wrong result from affine-loop-unroll-jam
// RIGHT: 1
// WRONG: 0
module {
  func.func @entry(%arg0: i32, %arg1: memref<4xi32>) {
    affine.for %arg2 = 0 to 4 {
      affine.store %arg0, %arg1[%arg2] : memref<4xi32>
      affine.for %arg3 = 1 to 3 {
        %0 = affine.load %arg1[%arg3] : memref<4xi32>
        affine.store %0, %arg1[%arg2] : memref<4xi32>
      }
    }
    return
  }
  memref.global @input0 : memref<4xi32> = dense<1>
  func.func @main() -> i32 {
    %c0_i32 = arith.constant 0 : i32
    %c1 = arith.constant 1 : index
    %0 = memref.get_global @input0 : memref<4xi32>
    call @entry(%c0_i32, %0) : (i32, memref<4xi32>) -> ()
    %1 = memref.load %0[%c1] : memref<4xi32>
    return %1 : i32
  }
}
