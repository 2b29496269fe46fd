// RUN: mlir-opt-22 %s --mlir-disable-threading --convert-gpu-to-rocdl --canonicalize
// SYMPTOM: crash, SIGSEGV in SimplifyDimOfAllocOp
module {
  func.func @entry(%arg0: memref<1xi4>) -> index {
    %c-1 = arith.constant -1 : index
    %dim = memref.dim %arg0, %c-1 : memref<1xi4>
    return %dim : index
  }
}
