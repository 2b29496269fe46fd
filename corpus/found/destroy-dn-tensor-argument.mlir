// RUN: mlir-opt-22 %s --mlir-disable-threading --gpu-to-llvm
// SYMPTOM: crash, SIGSEGV in ConvertDestroyDnTensorOpToGpuRuntimeCallPattern
module {
  gpu.module @kernels1 {
    gpu.func @kernel2(%arg0: !gpu.async.token, %arg1: !gpu.sparse.dntensor_handle) private(%arg2 : memref<1xi8>, %arg3 : memref<i8>) {
      %0 = gpu.destroy_dn_tensor async [%arg0] %arg1
      gpu.return
    }
  }
}
