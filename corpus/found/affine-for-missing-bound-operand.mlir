// RUN: mlir-opt-22 %s --mlir-disable-threading --affine-loop-tile
// SYMPTOM: crash, SIGSEGV in getFlattenedAffineExprs
module {
  func.func @callee1(%arg0: i32, %arg1: memref<1xi32>) {
    "affine.for"() <{lowerBoundMap = affine_map<() -> (0)>, upperBoundMap = affine_map<()[s0] -> (s0)>, step = 1 : index, operandSegmentSizes = array<i32: 0, 0, 0>}> ({
    ^bb0(%arg2: index):
      affine.store %arg0, %arg1[0] : memref<1xi32>
      affine.yield
    }) : () -> ()
    return
  }
}
