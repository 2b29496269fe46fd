// RUN: heir-opt %s --mlir-disable-threading --shape-inference
// SYMPTOM: crash, shape-inference leaves IR that crashes the verifier or the printer
module {
  func.func private @entry() -> tensor<?xi32>
}
