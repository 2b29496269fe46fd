// RUN: iree-opt %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(iree-llvmgpu-vector-to-gpu))'
// SYMPTOM: crash, SIGSEGV in iree_compiler::createAsyncGroups
module {
  func.func @entry(%arg0: vector<i8>, %arg1: index, %arg2: memref<1xi8>) {
    vector.transfer_write %arg0, %arg2[%arg1] : vector<i8>, memref<1xi8>
    return
  }
}
