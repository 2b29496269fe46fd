// RUN: mlir-opt-22 %s --mlir-disable-threading
// SYMPTOM: crash, SIGSEGV in vector::ContractionOp::getExpectedMaskType
"builtin.module"() ({
  "func.func"() <{function_type = (i16, vector<1xi1>) -> (), sym_name = "entry"}> ({
  ^bb0(%arg0: i16, %arg1: vector<1xi1>):
    %2 = "vector.mask"(%arg1) ({
      %3 = "vector.contract"(%arg0, %arg0) <{indexing_maps = []}> : (i16, i16) -> i16
      "vector.yield"(%3) : (i16) -> ()
    }) : (vector<1xi1>) -> i16
  }) : () -> ()
}) : () -> ()
