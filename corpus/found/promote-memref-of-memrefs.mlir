// RUN: mlir-opt-22 %s --mlir-disable-threading --promote-buffers-to-stack
// SYMPTOM: crash, fatal error: neither the scoping op nor the type class provide data layout information for... in promote-buffers-to-stack
module {
  func.func @entry() {
    %alloc = memref.alloc() : memref<1xmemref<*xf32>>
    return
  }
}
