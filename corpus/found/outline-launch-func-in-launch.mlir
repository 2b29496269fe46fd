// RUN: mlir-opt-22 %s --mlir-disable-threading --gpu-kernel-outlining
// SYMPTOM: crash, SIGSEGV in gpu-kernel-outlining
module attributes {gpu.container_module} {
  gpu.module @kernels1 {
    gpu.func @kernel2() private(%arg0 : memref<1xf16>, %arg1 : memref<1xf16>) {
      gpu.return
    }
  }
  func.func @entry(%arg0: index) {
    gpu.launch blocks(%arg1, %arg2, %arg3) in (%arg7 = %arg0, %arg8 = %arg0, %arg9 = %arg0) threads(%arg4, %arg5, %arg6) in (%arg10 = %arg0, %arg11 = %arg0, %arg12 = %arg0) {
      gpu.launch_func  @kernels1::@kernel2 blocks in (%arg0, %arg0, %arg0) threads in (%arg0, %arg0, %arg0)  
      gpu.terminator
    }
    return
  }
}
