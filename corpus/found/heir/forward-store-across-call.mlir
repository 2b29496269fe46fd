// RUN: heir-opt %s --mlir-disable-threading --forward-store-to-load
// SYMPTOM: wrong-result, wrong result from forward-store-to-load
// RIGHT: 1
// WRONG: 0
module {
  func.func @update3(%arg0: memref<1xi8>) {
    %c0 = arith.constant 0 : index
    %c1_i8 = arith.constant 1 : i8
    memref.store %c1_i8, %arg0[%c0] : memref<1xi8>
    return
  }
  memref.global @input1 : memref<1xi8> = dense<1>
  func.func @main() -> i8 {
    %c0_i8 = arith.constant 0 : i8
    %c0 = arith.constant 0 : index
    %0 = memref.get_global @input1 : memref<1xi8>
    memref.store %c0_i8, %0[%c0] : memref<1xi8>
    call @update3(%0) : (memref<1xi8>) -> ()
    %1 = memref.load %0[%c0] : memref<1xi8>
    return %1 : i8
  }
}
