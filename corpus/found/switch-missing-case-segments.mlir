// RUN: mlir-opt-22 %s --mlir-disable-threading
// SYMPTOM: crash, SIGSEGV in cf::SwitchOp::getSuccessorOperands
"builtin.module"() ({
  "func.func"() <{function_type = (i32, i8) -> (), sym_name = "entry"}> ({
  ^bb0(%arg0: i32, %arg1: i8):
    "cf.switch"(%arg0, %arg1)[^bb1, ^bb2] <{case_operand_segments = array<i32>, operandSegmentSizes = array<i32: 1, 1, 0>}> : (i32, i8) -> ()
  ^bb1(%arg2: i8):
  ^bb2:
  }) : () -> ()
}) : () -> ()
