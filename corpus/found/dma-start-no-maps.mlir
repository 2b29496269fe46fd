// RUN: mlir-opt-22 %s --mlir-disable-threading
// SYMPTOM: crash, SIGSEGV in affine::AffineDmaStartOp::verifyInvariantsImpl
"builtin.module"() ({
  "func.func"() <{function_type = (memref<1xi32>) -> (), sym_name = "entry"}> ({
  ^bb0(%arg0: memref<1xi32>):
    "affine.dma_start"(%arg0) : (memref<1xi32>) -> ()
  }) : () -> ()
}) : () -> ()
