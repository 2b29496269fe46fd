// RUN: mlir-opt-22 %s --mlir-disable-threading
// SYMPTOM: crash, SIGSEGV in acc::EnterDataOp::verify
"builtin.module"() ({
  "func.func"() <{function_type = (memref<i32>) -> (), sym_name = "entry"}> ({
  ^bb0(%arg0: memref<i32>):
    "acc.enter_data"(%arg0) <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 1>}> : (memref<i32>) -> ()
  }) : () -> ()
}) : () -> ()
