// RUN: heir-opt %s --mlir-disable-threading --secret-distribute-generic
// SYMPTOM: crash, SIGSEGV in heir::secret::HoistMgmtAttrToRegionBranchOpInterface
module {
  func.func @entry(%arg0: i1, %arg1: index, %arg2: i8, %arg3: memref<i8>) -> index {
    %0 = scf.while : () -> index {
      scf.condition(%arg0) %arg1 : index
    } do {
    ^bb0(%arg4: index):
      scf.yield
    }
    scf.while : () -> () {
      scf.condition(%arg0)
    } do {
      memref.store %arg2, %arg3[] : memref<i8>
      scf.yield
    }
    return %0 : index
  }
}
