// RUN: heir-opt %s --mlir-disable-threading --cggi-to-tfhe-rust-bool
// SYMPTOM: crash, SIGSEGV in cggi-to-tfhe-rust-bool
module {
  func.func private @entry()
}
