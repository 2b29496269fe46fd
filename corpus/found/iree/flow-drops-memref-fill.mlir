// RUN: iree-opt %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(iree-dispatch-creation-convert-tensor-to-flow))'
// SYMPTOM: wrong-result, wrong result from iree-dispatch-creation-convert-tensor-to-flow
// RIGHT: 0
// WRONG: 1
module {
  memref.global @input1 : memref<i8> = dense<1>
  func.func @main() -> i8 {
    %c0_i8 = arith.constant 0 : i8
    %0 = memref.get_global @input1 : memref<i8>
    linalg.fill ins(%c0_i8 : i8) outs(%0 : memref<i8>)
    %1 = memref.load %0[] : memref<i8>
    return %1 : i8
  }
}
