// RUN: mlir-opt-22 %s --mlir-disable-threading
// SYMPTOM: crash, SIGSEGV in LLVM::ExtractValueOp::verify
"builtin.module"() ({
  "func.func"() <{function_type = (!llvm.struct<(i1, i1)>) -> (), sym_name = "alone"}> ({
  ^bb0(%arg0: !llvm.struct<(i1, i1)>):
    %1 = "llvm.extractvalue"(%arg0) <{position = array<i64: 4294967296>}> : (!llvm.struct<(i1, i1)>) -> i1
  }) : () -> ()
}) : () -> ()
