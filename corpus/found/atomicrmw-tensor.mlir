// RUN: mlir-opt-22 %s --mlir-disable-threading
// SYMPTOM: crash, SIGSEGV in LLVM::isScalableVectorType
"builtin.module"() ({
  "func.func"() <{function_type = (!llvm.ptr, tensor<?xi32>) -> (), sym_name = "entry"}> ({
  ^bb0(%arg0: !llvm.ptr, %arg1: tensor<?xi32>):
    %2 = "llvm.atomicrmw"(%arg0, %arg1) <{bin_op = 1 : i64, ordering = 1 : i64}> : (!llvm.ptr, tensor<?xi32>) -> tensor<?xi32>
  }) : () -> ()
}) : () -> ()
