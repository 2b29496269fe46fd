// RUN: heir-opt %s --mlir-disable-threading --generate-param-ckks=validate-first-mod-bits=true
// SYMPTOM: hang, generate-param-ckks hangs
module {
  func.func @entry(%arg0: i32) {
    cf.br ^bb1(%arg0 : i32)
  ^bb1(%0: i32):  // 2 preds: ^bb0, ^bb1
    %1 = arith.addi %0, %arg0 : i32
    cf.br ^bb1(%1 : i32)
  }
}
