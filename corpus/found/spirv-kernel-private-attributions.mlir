// RUN: mlir-opt-22 %s --mlir-disable-threading --convert-gpu-to-spirv
// SYMPTOM: crash, stack smashing in GPUFuncOpConversion
module {
  gpu.module @kernels1 {
    gpu.func @kernel2() kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<>} {
      gpu.return
    }
  }
  gpu.module @kernels3 {
    gpu.func @kernel4() private(%arg0 : memref<f16>, %arg1 : memref<1xf16>, %arg2 : memref<1xf16>, %arg3 : memref<1xf16>) kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<>} {
      gpu.return
    }
  }
}
