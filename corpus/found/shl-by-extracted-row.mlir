// RUN: mlir-opt-22 %s --mlir-disable-threading --int-range-optimizations
// SYMPTOM: crash, SIGSEGV in LLVM::ShlOp::fold
module {
  llvm.func @entry(%arg0: vector<1xi32>) {
    %0 = llvm.mlir.constant(dense<1> : vector<1x1xi32>) : !llvm.array<1 x vector<1xi32>>
    %1 = llvm.extractvalue %0[0] : !llvm.array<1 x vector<1xi32>> 
    %2 = llvm.shl %arg0, %1 : vector<1xi32>
    llvm.return
  }
}
