// RUN: iree-opt %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(iree-codegen-erase-dead-alloc-and-stores))'
// SYMPTOM: crash, iree-codegen-erase-dead-alloc-and-stores corrupts the heap
module {
  func.func @entry() {
    %alloc = memref.alloc() : memref<1xi32>
    %alloca = memref.alloca() : memref<1xf32>
    %reshape = memref.reshape %alloca(%alloc) : (memref<1xf32>, memref<1xi32>) -> memref<1xf32>
    return
  }
}
