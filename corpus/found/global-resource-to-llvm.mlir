// RUN: mlir-opt-22 %s --mlir-disable-threading --finalize-memref-to-llvm
// SYMPTOM: crash, ElementsAttr does not provide iteration facilities for type `mlir::Attribute` in GlobalMemrefOpLowering
module {
  memref.global @global2 : memref<i16> = dense_resource<__elided__>
}
