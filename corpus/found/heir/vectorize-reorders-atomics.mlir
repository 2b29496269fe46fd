// RUN: heir-opt %s --mlir-disable-threading --straight-line-vectorize
// SYMPTOM: wrong-result, wrong result from straight-line-vectorize
// RIGHT: 1
// WRONG: 2
module {
  memref.global @input0 : memref<1xi32> = dense<1>
  func.func @main() -> i32 {
    %c0 = arith.constant 0 : index
    %c1_i32 = arith.constant 1 : i32
    %0 = memref.get_global @input0 : memref<1xi32>
    %c1 = arith.constant 1 : index
    %1 = arith.remui %c0, %c1 : index
    %2 = memref.atomic_rmw addi %c1_i32, %0[%1] : (i32, memref<1xi32>) -> i32
    %3 = arith.remui %c0, %c1 : index
    %4 = memref.atomic_rmw addi %c1_i32, %0[%3] : (i32, memref<1xi32>) -> i32
    return %2 : i32
  }
}
