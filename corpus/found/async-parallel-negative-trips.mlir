// RUN: mlir-opt-22 %s --mlir-disable-threading --async-parallel-for
// SYMPTOM: wrong-result, wrong result from async-parallel-for
// RIGHT: 1
// WRONG: 0
module {
  memref.global @input0 : memref<1xi32> = dense<1>
  func.func @main() -> i32 {
    %c-1 = arith.constant -1 : index
    %c-2 = arith.constant -2 : index
    %c0_i32 = arith.constant 0 : i32
    %c0 = arith.constant 0 : index
    %0 = memref.get_global @input0 : memref<1xi32>
    %c1 = arith.constant 1 : index
    scf.parallel (%arg0) = (%c-1) to (%c-2) step (%c1) {
      memref.store %c0_i32, %0[%c0] : memref<1xi32>
      scf.reduce 
    }
    %1 = memref.load %0[%c0] : memref<1xi32>
    return %1 : i32
  }
}
