// RUN: mlir-opt-22 %s --mlir-disable-threading
// SYMPTOM: crash, SIGSEGV in acc::UpdateOp::verify
"builtin.module"() ({
  "func.func"() <{function_type = (memref<*xf32>) -> (), sym_name = "entry"}> ({
  ^bb0(%arg0: memref<*xf32>):
    "acc.update"(%arg0) <{operandSegmentSizes = array<i32: 0, 0, 0, 1>}> : (memref<*xf32>) -> ()
  }) : () -> ()
}) : () -> ()
