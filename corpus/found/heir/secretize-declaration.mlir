// RUN: heir-opt %s --mlir-disable-threading --secretize
// SYMPTOM: crash, SIGSEGV in secretize
module {
  func.func private @entry(f32)
}
