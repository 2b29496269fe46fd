// RUN: mlir-opt-22 %s --mlir-disable-threading '--scf-parallel-loop-tiling=no-min-max-bounds=true parallel-loop-tile-sizes=3'
// SYMPTOM: wrong-result, wrong result from scf-parallel-loop-tiling
// RIGHT: 1
// WRONG: 0
module {
  memref.global @input0 : memref<7x1xi32> = dense<0>
  func.func @main() -> i32 {
    %c0 = arith.constant 0 : index
    %c1_i32 = arith.constant 1 : i32
    %c8 = arith.constant 8 : index
    %c4 = arith.constant 4 : index
    %0 = memref.get_global @input0 : memref<7x1xi32>
    scf.parallel (%arg0) = (%c0) to (%c8) step (%c4) {
      memref.store %c1_i32, %0[%arg0, %c0] : memref<7x1xi32>
      scf.reduce 
    }
    %1 = memref.load %0[%c4, %c0] : memref<7x1xi32>
    return %1 : i32
  }
}
