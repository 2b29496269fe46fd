// RUN: heir-opt %s --mlir-disable-threading --sccp
// SYMPTOM: crash, SIGFPE in sccp
!Z0_i2 = !mod_arith.int<0 : i2>
module {
  func.func @entry() {
    %0 = mod_arith.constant 1 : !Z0_i2
    return
  }
}
