// RUN: mlir-opt-22 %s --mlir-disable-threading --memref-expand
// SYMPTOM: crash, SIGSEGV in affine::AffineLoadOp::fold
module {
  memref.global constant @global7 : memref<1x1x2xi32> = dense<[[[1, 823678402]]]>
  func.func @entry() {
    %0 = memref.get_global @global7 : memref<1x1x2xi32>
    %1 = affine.load %0[0, -1, 1] : memref<1x1x2xi32>
    return
  }
}
