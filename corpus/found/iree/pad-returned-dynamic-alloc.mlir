// RUN: iree-opt %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(iree-codegen-pad-dynamic-alloc))'
// SYMPTOM: crash, iree-codegen-pad-dynamic-alloc leaves IR that crashes the verifier or the printer
module {
  func.func @entry() -> memref<?xi1> {
    %c1 = arith.constant 1 : index
    %alloca = memref.alloca(%c1) : memref<?xi1>
    return %alloca : memref<?xi1>
  }
}
