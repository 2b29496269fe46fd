// RUN: heir-opt %s --mlir-disable-threading --forward-store-to-load
// SYMPTOM: crash, SIGSEGV in heir::RemoveUnusedStore
module {
  %c0_i16 = arith.constant 0 : i16
  %c0 = arith.constant 0 : index
  %0 = unrealized_conversion_cast to memref<1xi16>
  memref.store %c0_i16, %0[%c0] : memref<1xi16>
}
