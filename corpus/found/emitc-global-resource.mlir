// RUN: mlir-opt-22 %s --mlir-disable-threading --convert-memref-to-emitc
// SYMPTOM: crash, ElementsAttr does not provide iteration facilities for type `mlir::Attribute` in ConvertGlobal
module {
  memref.global @global1 : memref<index> = dense_resource<__elided__>
}
