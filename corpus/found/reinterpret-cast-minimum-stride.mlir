// RUN: mlir-opt-22 %s --mlir-disable-threading --canonicalize
// SYMPTOM: crash, SIGSEGV in memref::ReinterpretCastOp::getConstifiedMixedStrides
module {
  func.func @entry(%arg0: index, %arg1: memref<i32>) -> memref<?xi32, strided<[?], offset: ?>> {
    %c-9223372036854775808 = arith.constant -9223372036854775808 : index
    %reinterpret_cast = memref.reinterpret_cast %arg1 to offset: [%arg0], sizes: [%arg0], strides: [%c-9223372036854775808] : memref<i32> to memref<?xi32, strided<[?], offset: ?>>
    return %reinterpret_cast : memref<?xi32, strided<[?], offset: ?>>
  }
}
