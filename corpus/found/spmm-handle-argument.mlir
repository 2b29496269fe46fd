// RUN: mlir-opt-22 %s --mlir-disable-threading --gpu-to-llvm
// SYMPTOM: crash, SIGSEGV in ConvertSpMMOpToGpuRuntimeCallPattern
"builtin.module"() ({
  "func.func"() <{function_type = (!gpu.async.token, !gpu.sparse.dntensor_handle, !gpu.sparse.spmat_handle) -> (), sym_name = "entry"}> ({
  ^bb0(%arg0: !gpu.async.token, %arg1: !gpu.sparse.dntensor_handle, %arg2: !gpu.sparse.spmat_handle):
    %3 = "gpu.spmm"(%arg0, %arg2, %arg1) <{computeType = i32, operandSegmentSizes = array<i32: 1, 1, 1, 0, 0>}> : (!gpu.async.token, !gpu.sparse.spmat_handle, !gpu.sparse.dntensor_handle) -> !gpu.async.token
    "func.return"() : () -> ()
  }) : () -> ()
}) : () -> ()
