// RUN: mlir-opt-22 %s --mlir-disable-threading --convert-scf-to-openmp
// SYMPTOM: crash, SIGSEGV in ParallelOpLowering
module {
  func.func @entry(%arg0: index) {
    %0 = scf.parallel (%arg1) = (%arg0) to (%arg0) step (%arg0) init (%arg0) -> index {
      scf.reduce(%arg0 : index) {
      ^bb0(%arg2: index, %arg3: index):
        %1 = arith.andi %arg2, %arg3 : index
        scf.reduce.return %1 : index
      }
    }
    return
  }
}
