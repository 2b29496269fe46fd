// RUN: mlir-opt-22 %s --mlir-disable-threading
// SYMPTOM: crash, SIGSEGV in affine::AffineDmaWaitOp::verifyInvariantsImpl
"builtin.module"() ({
  "func.func"() <{function_type = (memref<?xi32>) -> (), sym_name = "entry"}> ({
  ^bb0(%arg0: memref<?xi32>):
    "affine.dma_wait"(%arg0) : (memref<?xi32>) -> ()
  }) : () -> ()
}) : () -> ()
