// RUN: mlir-opt-22 %s --mlir-disable-threading --acc-implicit-data
// SYMPTOM: crash, SIGSEGV in acc::getVar
module {
  func.func @entry(%arg0: !llvm.ptr<3>) {
    acc.parallel {
      %0 = llvm.addrspacecast %arg0 : !llvm.ptr<3> to !llvm.ptr
      acc.yield
    }
    return
  }
}
