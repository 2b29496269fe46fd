// RUN: mlir-opt-22 %s --mlir-disable-threading --convert-func-to-llvm
// SYMPTOM: crash, convert-func-to-llvm leaves IR that crashes the verifier or the printer
module {
  func.func private @entry(complex<tf32>)
}
