// RUN: mlir-opt-22 %s --mlir-disable-threading --affine-data-copy-generate
// SYMPTOM: wrong-result, wrong result from affine-data-copy-generate
// RIGHT: 0
// WRONG: 1
module {
  memref.global @input3 : memref<1xi32> = dense<1>
  func.func @main() -> i32 {
    %c0_i32 = arith.constant 0 : i32
    %c0 = arith.constant 0 : index
    %0 = memref.get_global @input3 : memref<1xi32>
    %true = arith.constant true
    %1 = arith.select %true, %0, %0 : memref<1xi32>
    affine.store %c0_i32, %1[0] : memref<1xi32>
    %2 = memref.load %0[%c0] : memref<1xi32>
    return %2 : i32
  }
}
