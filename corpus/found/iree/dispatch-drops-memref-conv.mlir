// RUN: iree-opt %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(iree-dispatch-creation-form-dispatch-regions))'
// SYMPTOM: wrong-result, wrong result from iree-dispatch-creation-form-dispatch-regions
// RIGHT: 2.0
// WRONG: 1.0
module {
  memref.global @input0 : memref<1x1x1x1x1xf32> = dense<1.000000e+00>
  func.func @main() -> f32 {
    %c0 = arith.constant 0 : index
    %0 = memref.get_global @input0 : memref<1x1x1x1x1xf32>
    linalg.conv_3d_ncdhw_fcdhw ins(%0, %0 : memref<1x1x1x1x1xf32>, memref<1x1x1x1x1xf32>) outs(%0 : memref<1x1x1x1x1xf32>)
    %1 = memref.load %0[%c0, %c0, %c0, %c0, %c0] : memref<1x1x1x1x1xf32>
    return %1 : f32
  }
}
