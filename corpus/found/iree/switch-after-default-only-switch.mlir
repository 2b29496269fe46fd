// RUN: iree-opt %s --mlir-disable-threading --iree-util-apply-patterns
// SYMPTOM: crash, SIGSEGV in simplifySwitchFromDefaultSwitchOnSameCondition
module {
  func.func @entry(%arg0: i32) {
    cf.switch %arg0 : i32, [
      default: ^bb1]
  ^bb1:  // pred: ^bb0
    cf.switch %arg0 : i32, [
      default: ^bb2,
      1: ^bb3
    ]
  ^bb2:  // pred: ^bb1
    return
  ^bb3:  // pred: ^bb1
    return
  }
}
