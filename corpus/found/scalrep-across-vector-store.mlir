// RUN: mlir-opt-22 %s --mlir-disable-threading --affine-scalrep
// SYMPTOM: wrong-result, wrong result from affine-scalrep
// RIGHT: 1
// WRONG: 0
module {
  func.func @main() -> i8 {
    %c0_i8 = arith.constant 0 : i8
    %cst = arith.constant dense<1> : vector<2xi8>
    %alloca = memref.alloca() : memref<2xi8>
    affine.store %c0_i8, %alloca[1] : memref<2xi8>
    affine.vector_store %cst, %alloca[0] : memref<2xi8>, vector<2xi8>
    %0 = affine.load %alloca[1] : memref<2xi8>
    return %0 : i8
  }
}
