// RUN: heir-opt %s --mlir-disable-threading --unroll-and-forward
// SYMPTOM: crash, SIGSEGV in unroll-and-forward
module {
  memref.global @global1 : memref<1xi32>
  func.func @entry(%arg0: memref<1xi32>, %arg1: i8, %arg2: index, %arg3: memref<1xi32>) {
    %alloca = memref.alloca() : memref<1xi8>
    affine.store %arg1, %alloca[0] : memref<1xi8>
    return
  }
}
