// RUN: iree-opt %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(iree-llvmgpu-vector-to-gpu))'
// SYMPTOM: crash, SIGSEGV in iree_compiler::hasSharedMemoryAddressSpace
module {
  func.func @entry(%arg0: tensor<1xf32>, %arg1: vector<1x1xf32>, %arg2: vector<1xf32>) -> tensor<1xf32> {
    %c0 = arith.constant 0 : index
    %0 = vector.transfer_write %arg2, %arg0[%c0] : vector<1xf32>, tensor<1xf32>
    return %0 : tensor<1xf32>
  }
}
