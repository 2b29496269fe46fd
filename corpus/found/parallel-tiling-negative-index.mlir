// RUN: mlir-opt-22 %s --mlir-disable-threading --scf-parallel-loop-tiling=no-min-max-bounds=true
// SYMPTOM: wrong-result, wrong result from scf-parallel-loop-tiling
// RIGHT: 0
// WRONG: 1
module {
  func.func @entry(%arg0: index, %arg1: memref<1xi16>) {
    %c-1 = arith.constant -1 : index
    %c0_i16 = arith.constant 0 : i16
    %c1 = arith.constant 1 : index
    scf.parallel (%arg2) = (%c-1) to (%arg0) step (%c1) {
      memref.store %c0_i16, %arg1[%arg0] : memref<1xi16>
      scf.reduce 
    }
    return
  }
  memref.global @input2 : memref<1xi16> = dense<1>
  func.func @main() -> i16 {
    %c0 = arith.constant 0 : index
    %0 = memref.get_global @input2 : memref<1xi16>
    call @entry(%c0, %0) : (index, memref<1xi16>) -> ()
    %1 = memref.load %0[%c0] : memref<1xi16>
    return %1 : i16
  }
}
