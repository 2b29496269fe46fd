// RUN: iree-opt %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(iree-global-opt-quantized-conv-to-conv))'
// SYMPTOM: crash, SIGSEGV in iree_compiler::GlobalOptimization::QuantizedConvToConv::matchAndRewrite
module {
  func.func @entry(%arg0: i32, %arg1: memref<1x1x1x1xi32>) {
    linalg.conv_2d_nhwc_hwcf_q ins(%arg1, %arg1, %arg0, %arg0 : memref<1x1x1x1xi32>, memref<1x1x1x1xi32>, i32, i32) outs(%arg1 : memref<1x1x1x1xi32>)
    return
  }
}
