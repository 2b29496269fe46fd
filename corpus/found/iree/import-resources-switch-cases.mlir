// RUN: iree-opt %s --mlir-disable-threading --iree-util-import-resources
// SYMPTOM: crash, iree-util-import-resources leaves IR that crashes the verifier or the printer
module {
  func.func @entry(%arg0: i32, %arg1: i8, %arg2: f32) {
    cf.switch %arg1 : i8, [
      default: ^bb3,
      0: ^bb1(%arg0 : i32),
      1: ^bb2(%arg2 : f32)
    ]
  ^bb1(%0: i32):  // pred: ^bb0
    return
  ^bb2(%1: f32):  // pred: ^bb0
    return
  ^bb3:  // pred: ^bb0
    return
  }
}
