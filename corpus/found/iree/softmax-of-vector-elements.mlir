// RUN: iree-opt %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(iree-codegen-decompose-softmax))'
// SYMPTOM: crash, SIGSEGV in arith::getIdentityValueAttr
module {
  func.func @entry(%arg0: memref<1x1xvector<1xf128>>) {
    linalg.softmax dimension(1) ins(%arg0 : memref<1x1xvector<1xf128>>) outs(%arg0 : memref<1x1xvector<1xf128>>)
    return
  }
}
