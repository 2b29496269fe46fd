// RUN: iree-opt %s --mlir-disable-threading --iree-convert-to-llvm
// SYMPTOM: crash, SIGFPE in affine::AffineDelinearizeIndexOp::fold
module {
  func.func @entry(%arg0: vector<1xi1>, %arg1: vector<1xf32>, %arg2: memref<1x0xf32>) -> vector<1xf32> {
    %c0 = arith.constant 0 : index
    %cst = arith.constant dense<1> : vector<1xi32>
    %0 = vector.gather %arg2[%c0, %c0] [%cst], %arg0, %arg1 : memref<1x0xf32>, vector<1xi32>, vector<1xi1>, vector<1xf32> into vector<1xf32>
    return %0 : vector<1xf32>
  }
}
