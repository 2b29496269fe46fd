// RUN: heir-opt %s --mlir-disable-threading --straight-line-vectorize
// SYMPTOM: crash, SIGSEGV in straight-line-vectorize
module {
  func.func @entry(%arg0: i32) {
    %low, %high = arith.mulsi_extended %arg0, %arg0 : i32
    %low_0, %high_1 = arith.mulsi_extended %high, %arg0 : i32
    %low_2, %high_3 = arith.mulsi_extended %arg0, %arg0 : i32
    %low_4, %high_5 = arith.mulsi_extended %high_3, %arg0 : i32
    return
  }
}
