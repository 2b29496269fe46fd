// RUN: heir-opt %s --mlir-disable-threading --memref-global-replace
// SYMPTOM: crash, SIGSEGV in heir::MemrefGlobalLoweringPattern
module {
  memref.global constant @global1 : memref<0xf32> = dense<>
  func.func @entry() {
    %c0 = arith.constant 0 : index
    %0 = memref.get_global @global1 : memref<0xf32>
    %1 = memref.load %0[%c0] : memref<0xf32>
    return
  }
}
