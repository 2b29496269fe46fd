// RUN: mlir-opt-22 %s --mlir-disable-threading --mem2reg
// SYMPTOM: crash, SIGSEGV in LLVM::StoreOp::canUsesBeRemoved
module {
  func.func @entry(%arg0: !llvm.ptr, %arg1: i32) {
    %0 = llvm.alloca %arg1 x vector<f32> : (i32) -> !llvm.ptr
    llvm.store %arg0, %0 : !llvm.ptr, !llvm.ptr
    return
  }
}
