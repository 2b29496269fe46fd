// RUN: mlir-opt-22 %s --mlir-disable-threading
// SYMPTOM: crash, SIGSEGV in arith::SelectOp::verifyInvariantsImpl
"builtin.module"() ({
  "func.func"() <{function_type = (i32, vector<1xi1>) -> (), sym_name = "entry"}> ({
  ^bb0(%arg0: i32, %arg1: vector<1xi1>):
    %2 = "arith.select"(%arg1, %arg0, %arg0) : (vector<1xi1>, i32, i32) -> i32
  }) : () -> ()
}) : () -> ()
