// RUN: iree-opt %s --mlir-disable-threading --iree-util-optimize-int-arithmetic
// SYMPTOM: wrong-result, wrong result from iree-util-optimize-int-arithmetic
// RIGHT: 0
// WRONG: 1
module {
  memref.global @input0 : memref<3xi16> = dense<1>
  func.func @main() -> i16 {
    %c-1 = arith.constant -1 : index
    %c0_i16 = arith.constant 0 : i16
    %c3 = arith.constant 3 : index
    %c2 = arith.constant 2 : index
    %0 = memref.get_global @input0 : memref<3xi16>
    scf.for %arg0 = %c-1 to %c3 step %c3 {
      %2 = arith.remui %arg0, %c3 : index
      memref.store %c0_i16, %0[%2] : memref<3xi16>
    }
    %1 = memref.load %0[%c2] : memref<3xi16>
    return %1 : i16
  }
}
