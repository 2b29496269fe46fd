// RUN: mlir-opt-22 %s --mlir-disable-threading
// SYMPTOM: crash, SIGSEGV in linalg::MatmulOp::verify
module {
  func.func @entry() {
    %0 = "linalg.matmul"() <{indexing_maps = [], operandSegmentSizes = array<i32: 0, 0>}> ({
    ^bb0(%arg1: i1, %arg2: i1, %arg3: i1):
      %4 = arith.andi %arg1, %arg2 : i1
      %5 = arith.ori %arg3, %4 : i1
      linalg.yield %5 : i1
    }) : () -> tensor<1xi1>
    return
  }
}
