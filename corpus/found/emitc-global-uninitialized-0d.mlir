// RUN: mlir-opt-22 %s --mlir-disable-threading --convert-memref-to-emitc
// SYMPTOM: crash, SIGSEGV in ConvertGlobal
module {
  memref.global @global1 : memref<i1>
}
