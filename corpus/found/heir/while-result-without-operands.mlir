// RUN: heir-opt %s --mlir-disable-threading --convert-secret-while-to-static-for
// SYMPTOM: crash, SIGSEGV in heir::SecretWhileToStaticForConversion
module {
  func.func @entry(%arg0: i1, %arg1: i32) -> i32 {
    %0 = scf.while : () -> i32 {
      scf.condition(%arg0) %arg1 : i32
    } do {
    ^bb0(%arg2: i32):
      scf.yield
    }
    return %0 : i32
  }
}
