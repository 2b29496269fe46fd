// RUN: mlir-opt-22 %s --mlir-disable-threading --mem2reg
// SYMPTOM: crash, fatal error: neither the scoping op nor the type class provide data layout information for... in LLVM::StoreOp::canUsesBeRemoved
module {
  func.func @entry(%arg0: !llvm.ptr, %arg1: i32) {
    %0 = llvm.alloca %arg1 x memref<1xf32> : (i32) -> !llvm.ptr
    llvm.store %arg0, %0 : !llvm.ptr, !llvm.ptr
    return
  }
}
