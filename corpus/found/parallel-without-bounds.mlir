// RUN: mlir-opt-22 %s --mlir-disable-threading --scf-parallel-for-to-nested-fors
// SYMPTOM: crash, SIGSEGV in scf::parallelForToNestedFors
"builtin.module"() ({
  "func.func"() <{function_type = (index) -> (), sym_name = "entry"}> ({
  ^bb0(%arg0: index):
    "scf.parallel"(%arg0) <{operandSegmentSizes = array<i32: 0, 0, 1, 0>}> ({
    ^bb1(%arg1: index):
      "scf.reduce"() : () -> ()
    }) : (index) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
}) : () -> ()
