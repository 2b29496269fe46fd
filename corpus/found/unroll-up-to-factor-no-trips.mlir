// RUN: mlir-opt-22 %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(affine-loop-unroll{unroll-up-to-factor=true}))'
// SYMPTOM: crash, SIGFPE in affine::loopUnrollByFactor
module {
  func.func @entry(%arg0: memref<f16>) {
    affine.for %arg1 = 0 to 0 {
      %0 = affine.load %arg0[] : memref<f16>
    }
    return
  }
}
