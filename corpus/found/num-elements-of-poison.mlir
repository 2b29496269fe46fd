// RUN: mlir-opt-22 %s --mlir-disable-threading --shape-to-shape-lowering
// SYMPTOM: crash, SIGSEGV in shape::NumElementsOp::fold
module {
  func.func @entry() {
    %0 = ub.poison : !shape.shape
    %1 = shape.num_elements %0 : !shape.shape -> !shape.size
    return
  }
}
