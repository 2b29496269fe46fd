// RUN: mlir-opt-22 %s --mlir-disable-threading --flatten-memref
// SYMPTOM: crash, SIGFPE in memref::getLinearizedMemRefOffsetAndSize
module {
  func.func @entry(%arg0: index, %arg1: memref<1x1xi0>) -> i0 {
    %0 = memref.load %arg1[%arg0, %arg0] : memref<1x1xi0>
    return %0 : i0
  }
}
