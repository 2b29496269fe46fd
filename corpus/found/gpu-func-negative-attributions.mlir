// RUN: mlir-opt-22 %s --mlir-disable-threading
// SYMPTOM: crash, SIGSEGV in gpu::GPUFuncOp::verifyBody
"builtin.module"() ({
  "gpu.module"() ({
    "gpu.func"() <{function_type = (i32) -> ()}> ({
    ^bb0(%arg0: i32, %arg1: memref<?xf32>, %arg2: memref<1xf32>):
    }) {sym_name = "kernel2", workgroup_attributions = -1 : i64} : () -> ()
  }) {sym_name = "kernels1"} : () -> ()
}) : () -> ()
