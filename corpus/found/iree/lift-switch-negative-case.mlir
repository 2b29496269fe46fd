// RUN: iree-opt %s --mlir-disable-threading --iree-util-lift-cfg-to-scf
// SYMPTOM: wrong-result, wrong result from iree-util-lift-cfg-to-scf
// RIGHT: 0
// WRONG: 1
module {
  func.func @entry(%arg0: i8) -> i32 {
    %c0_i32 = arith.constant 0 : i32
    %c1_i32 = arith.constant 1 : i32
    cf.switch %arg0 : i8, [
      default: ^bb2,
      -1: ^bb1(%c0_i32 : i32)
    ]
  ^bb1(%0: i32):  // pred: ^bb0
    return %0 : i32
  ^bb2:  // pred: ^bb0
    return %c1_i32 : i32
  }
  func.func @main() -> i32 {
    %c-1_i8 = arith.constant -1 : i8
    %0 = call @entry(%c-1_i8) : (i8) -> i32
    return %0 : i32
  }
}
