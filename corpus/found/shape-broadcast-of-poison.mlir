// RUN: mlir-opt-22 %s --mlir-disable-threading --convert-shape-to-std
// SYMPTOM: crash, SIGSEGV in shape::BroadcastOp::fold
module {
  func.func @entry() {
    %0 = ub.poison : !shape.shape
    %1 = shape.broadcast %0, %0 : !shape.shape, !shape.shape -> !shape.shape
    return
  }
}
