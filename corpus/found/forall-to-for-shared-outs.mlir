// RUN: mlir-opt-22 %s --mlir-disable-threading --scf-forall-to-for
// SYMPTOM: crash, scf-forall-to-for leaves IR that crashes the verifier or the printer
module {
  func.func @entry(%arg0: tensor<1xindex>, %arg1: index) -> tensor<1xindex> {
    %0 = scf.forall (%arg2) = (0) to (%arg1) step (%arg1) shared_outs(%arg3 = %arg0) -> (tensor<1xindex>) {
      scf.forall.in_parallel {
      }
    }
    return %0 : tensor<1xindex>
  }
}
