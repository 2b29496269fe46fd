// RUN: mlir-opt-22 %s --mlir-disable-threading --lift-cf-to-scf
// SYMPTOM: hang, lift-cf-to-scf hangs
module {
  func.func @entry(%arg0: i1) {
    cf.cond_br %arg0, ^bb1, ^bb4
  ^bb1:  // 2 preds: ^bb0, ^bb3
    cf.br ^bb3
  ^bb2:  // pred: ^bb2
    cf.cond_br %arg0, ^bb2, ^bb3
  ^bb3:  // 2 preds: ^bb1, ^bb2
    cf.br ^bb1
  ^bb4:  // pred: ^bb0
    return
  }
}
