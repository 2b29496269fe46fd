// RUN: mlir-opt-22 %s --mlir-disable-threading --convert-gpu-to-nvvm
// SYMPTOM: crash, SIGSEGV in GPUFuncOpLowering::matchAndRewrite
module {
  gpu.module @kernels1 {
    gpu.func @kernel2() private(%arg0 : memref<tf32>, %arg1 : memref<1xtf32>) {
      gpu.return
    }
  }
}
