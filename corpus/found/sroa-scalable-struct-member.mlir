// RUN: mlir-opt-22 %s --mlir-disable-threading --sroa
// SYMPTOM: crash, fatal error: Cannot implicitly convert a scalable size to a fixed-width size in... in LLVM::LoadOp::canRewire
module {
  func.func @entry() {
    %c1_i32 = arith.constant 1 : i32
    %0 = llvm.alloca %c1_i32 x !llvm.struct<packed (i32, !llvm.array<1 x vector<1x[2]xf32>>)> : (i32) -> !llvm.ptr
    %1 = llvm.load %0 : !llvm.ptr -> !llvm.array<0 x !llvm.struct<packed (i32, !llvm.array<1 x vector<1x[2]xf32>>)>>
    return
  }
}
