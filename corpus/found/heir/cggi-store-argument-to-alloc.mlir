// RUN: heir-opt %s --mlir-disable-threading --arith-to-cggi
// SYMPTOM: crash, SIGSEGV in arith-to-cggi
module {
  func.func @entry(%arg0: f32, %arg1: index) {
    %alloc = memref.alloc() : memref<1xf32>
    memref.store %arg0, %alloc[%arg1] : memref<1xf32>
    return
  }
}
