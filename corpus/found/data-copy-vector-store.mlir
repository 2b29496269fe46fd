// RUN: mlir-opt-22 %s --mlir-disable-threading --affine-data-copy-generate
// SYMPTOM: wrong-result, wrong result from affine-data-copy-generate
// RIGHT: 0
// WRONG: 1
module {
  func.func @entry(%arg0: index, %arg1: memref<2x1xi8>, %arg2: memref<2xi8>) {
    %cst = arith.constant dense<0> : vector<2xi8>
    %0 = affine.load %arg1[0, 0] : memref<2x1xi8>
    affine.vector_store %cst, %arg2[0] : memref<2xi8>, vector<2xi8>
    %1 = affine.load %arg2[symbol(%arg0) mod 2] : memref<2xi8>
    return
  }
  memref.global @input0 : memref<2xi8> = dense<1>
  memref.global @input1 : memref<2x1xi8> = dense<1>
  func.func @main() -> i8 {
    %c0 = arith.constant 0 : index
    %0 = memref.get_global @input0 : memref<2xi8>
    %1 = memref.get_global @input1 : memref<2x1xi8>
    call @entry(%c0, %1, %0) : (index, memref<2x1xi8>, memref<2xi8>) -> ()
    %2 = memref.load %0[%c0] : memref<2xi8>
    return %2 : i8
  }
}
