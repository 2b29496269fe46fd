// RUN: mlir-opt-22 %s --mlir-disable-threading --convert-scf-to-cf=allow-pattern-rollback=false
// SYMPTOM: crash, SIGSEGV in ParallelLowering
module {
  func.func @entry(%arg0: index) {
    %0 = scf.parallel (%arg1) = (%arg0) to (%arg0) step (%arg0) init (%arg0) -> index {
      scf.reduce(%arg1 : index) {
      ^bb0(%arg2: index, %arg3: index):
        scf.reduce.return %arg1 : index
      }
    }
    return
  }
}
