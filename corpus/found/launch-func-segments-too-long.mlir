// RUN: mlir-opt-22 %s --mlir-disable-threading
// SYMPTOM: crash, SIGSEGV in gpu::GPUDialect::verifyOperationAttribute
"builtin.module"() ({
  "gpu.module"() ({
    "gpu.func"() <{function_type = (memref<1xi32>, memref<*xi32>, index, i1, memref<1xf32>, memref<*xf32>, index, index, index, index, index) -> ()}> ({
    }) {sym_name = "kernel4", gpu.kernel} : () -> ()
  }) {sym_name = "kernels3"} : () -> ()
  "func.func"() <{function_type = (index, i1, memref<*xf32>, memref<*xi32>, memref<1xf32>, memref<1xi32>) -> (), sym_name = "entry"}> ({
  ^bb0(%arg0: index, %arg1: i1, %arg2: memref<*xf32>, %arg3: memref<*xi32>, %arg4: memref<1xf32>, %arg5: memref<1xi32>):
    "gpu.launch_func"(%arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg5, %arg3, %arg0, %arg1, %arg4, %arg2, %arg0, %arg0, %arg0) <{kernel = @kernels3::@kernel4, operandSegmentSizes = array<i32: 0, 3, 3, 3, 3, 3, 1, 0, 0, 0, 0, 11, 0>}> : (index, index, index, index, index, index, memref<1xi32>, memref<*xi32>, index, i1, memref<1xf32>, memref<*xf32>, index, index, index) -> ()
  }) : () -> ()
}) {gpu.container_module} : () -> ()
