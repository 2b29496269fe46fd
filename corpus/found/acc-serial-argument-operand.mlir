// RUN: mlir-opt-22 %s --mlir-disable-threading
// SYMPTOM: crash, SIGSEGV in acc::SerialOp::verify
"builtin.module"() ({
  "func.func"() <{function_type = (memref<1xi8>) -> (), sym_name = "entry"}> ({
  ^bb0(%arg0: memref<1xi8>):
    "acc.serial"(%arg0) <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 0, 0, 1>}> ({
    ^bb1:
    }) : (memref<1xi8>) -> ()
  }) : () -> ()
}) : () -> ()
