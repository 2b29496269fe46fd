// RUN: iree-opt %s --mlir-disable-threading --iree-codegen-normalize-loop-bounds
// SYMPTOM: wrong-result, wrong result from iree-codegen-normalize-loop-bounds
// RIGHT: no fault
// WRONG: undefined behaviour: access out of bounds in memref.store
module {
  func.func @entry(%arg0: index, %arg1: memref<4xi32>) {
    %c0_i32 = arith.constant 0 : i32
    scf.forall (%arg2, %arg3) = (0, 0) to (%arg0, 1) step (2, %arg0) {
      memref.store %c0_i32, %arg1[%arg2] : memref<4xi32>
    }
    return
  }
  memref.global @input1 : memref<4xi32> = dense<1>
  func.func @main() {
    %c3 = arith.constant 3 : index
    %0 = memref.get_global @input1 : memref<4xi32>
    call @entry(%c3, %0) : (index, memref<4xi32>) -> ()
    return
  }
}
