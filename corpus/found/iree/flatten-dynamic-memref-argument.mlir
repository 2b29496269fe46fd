// RUN: iree-opt %s --mlir-disable-threading --iree-codegen-flatten-memref-subspan
// SYMPTOM: crash, SIGSEGV in iree_compiler::linearizeIndices
module {
  func.func @entry(%arg0: index, %arg1: memref<?x?xi32>) {
    %0 = memref.load %arg1[%arg0, %arg0] : memref<?x?xi32>
    return
  }
}
