// RUN: iree-opt %s --mlir-disable-threading --iree-linalg-pad-contraction-to-block-size
// SYMPTOM: crash, SIGSEGV in iree_compiler::IREE::LinalgExt::PadContractionToBlockSizePass::runOnOperation
module {
  func.func @entry(%arg0: memref<1x1xi32>) {
    linalg.matmul ins(%arg0, %arg0 : memref<1x1xi32>, memref<1x1xi32>) outs(%arg0 : memref<1x1xi32>)
    return
  }
}
