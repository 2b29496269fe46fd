// RUN: iree-opt %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(iree-codegen-generic-vectorization))'
// SYMPTOM: crash, SIGSEGV in vector::eliminateVectorMasks
module {
  func.func @entry(%arg0: index) {
    %0 = vector.create_mask %arg0 : vector<i1>
    return
  }
}
