// RUN: iree-opt %s --mlir-disable-threading --iree-convert-to-llvm
// SYMPTOM: crash, SIGSEGV in iree_compiler::HALDispatchABI::loadFieldValue
module {
  func.func @entry() -> memref<1xi32> {
    %alloc = memref.alloc() : memref<1xi32>
    return %alloc : memref<1xi32>
  }
}
