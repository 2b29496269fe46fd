// RUN: mlir-opt-22 %s --mlir-disable-threading --finalize-memref-to-llvm
// SYMPTOM: crash, SIGSEGV in finalize-memref-to-llvm
module {
  func.func @entry(%arg0: memref<*xindex, "fast">) -> memref<?xindex, "fast"> {
    %cast = memref.cast %arg0 : memref<*xindex, "fast"> to memref<?xindex, "fast">
    return %cast : memref<?xindex, "fast">
  }
}
