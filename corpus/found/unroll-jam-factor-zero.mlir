// RUN: mlir-opt-22 %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(affine-loop-unroll-jam{unroll-jam-factor=0}))'
// SYMPTOM: crash, SIGFPE in affine::loopUnrollJamByFactor
module {
  func.func @entry(%arg0: memref<1xindex>) {
    affine.for %arg1 = 0 to 1 {
      %0 = affine.load %arg0[0] : memref<1xindex>
    }
    return
  }
}
