// RUN: mlir-opt-22 %s --mlir-disable-threading --convert-gpu-to-nvvm
// SYMPTOM: crash, SIGSEGV in WmmaElementwiseOpToNVVMLowering
module {
  gpu.module @kernels3 {
    gpu.func @kernel4(%arg0: !gpu.mma_matrix<1x1xf16, "COp">) -> !gpu.mma_matrix<1x1xf16, "COp"> private(%arg1 : memref<1xf32>, %arg2 : memref<1xf32>, %arg3 : memref<1xf32>) {
      %0 = gpu.subgroup_mma_elementwise  negates %arg0 : (!gpu.mma_matrix<1x1xf16, "COp">) -> !gpu.mma_matrix<1x1xf16, "COp">
      gpu.return %0 : !gpu.mma_matrix<1x1xf16, "COp">
    }
  }
}
