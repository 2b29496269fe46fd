// RUN: mlir-opt-22 %s --mlir-disable-threading --lower-affine
// SYMPTOM: crash, SIGSEGV in AffineDmaWaitLowering
module {
  func.func @entry(%arg0: memref<1xi32>) {
    "affine.dma_wait"(%arg0) {tag_map = affine_map<() -> (0)>} : (memref<1xi32>) -> ()
    return
  }
}
