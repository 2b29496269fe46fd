// RUN: iree-opt %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(iree-llvmcpu-virtual-vector-lowering{split-transfers=linalg-copy}))'
// SYMPTOM: wrong-result, wrong result from iree-llvmcpu-virtual-vector-lowering
// RIGHT: 1.0
// WRONG: 0.0
module {
  memref.global @input0 : memref<2xf32> = dense<0.000000e+00>
  func.func @main() -> f32 {
    %c1 = arith.constant 1 : index
    %cst = arith.constant dense<1.000000e+00> : vector<2xf32>
    %0 = memref.get_global @input0 : memref<2xf32>
    vector.transfer_write %cst, %0[%c1] : vector<2xf32>, memref<2xf32>
    %1 = memref.load %0[%c1] : memref<2xf32>
    return %1 : f32
  }
}
