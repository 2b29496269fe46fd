// RUN: heir-opt %s --mlir-disable-threading --cggi-to-tfhe-rust
// SYMPTOM: crash, SIGSEGV in cggi-to-tfhe-rust
module {
  func.func private @number1() -> index
  func.func @entry() {
    %0 = call @number1() : () -> index
    return
  }
}
