// RUN: heir-opt %s --mlir-disable-threading --openfhe-configure-crypto-context
// SYMPTOM: crash, openfhe-configure-crypto-context leaves IR that crashes the verifier or the printer
module {
  func.func private @callee1() -> i32 {
    %c0_i32 = arith.constant 0 : i32
    return %c0_i32 : i32
  }
}
