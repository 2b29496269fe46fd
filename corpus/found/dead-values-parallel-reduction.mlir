// RUN: mlir-opt-22 %s --mlir-disable-threading --remove-dead-values
// SYMPTOM: crash, remove-dead-values leaves IR that crashes the verifier or the printer
module {
  func.func @entry(%arg0: index, %arg1: index) -> index {
    %c0 = arith.constant 0 : index
    %0 = scf.for %arg2 = %arg0 to %arg1 step %arg0 iter_args(%arg3 = %arg0) -> (index) {
      %1 = scf.parallel (%arg4) = (%arg1) to (%arg0) step (%arg1) init (%arg0) -> index {
        scf.reduce(%c0 : index) {
        ^bb0(%arg5: index, %arg6: index):
          scf.reduce.return %arg0 : index
        }
      }
      %2 = scf.for %arg4 = %arg1 to %arg1 step %arg0 iter_args(%arg5 = %1) -> (index) {
        scf.yield %arg1 : index
      }
      scf.yield %2 : index
    }
    return %0 : index
  }
}
