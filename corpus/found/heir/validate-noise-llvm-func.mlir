// RUN: heir-opt %s --mlir-disable-threading --validate-noise
// SYMPTOM: crash, SIGSEGV in validate-noise
module attributes {bgv.schemeParam = #bgv.scheme_param<logN = 11, Q = [1073153], P = [], plaintextModulus = 65537>} {
  llvm.func @entry(%arg0: i64) {
    llvm.return
  }
}
