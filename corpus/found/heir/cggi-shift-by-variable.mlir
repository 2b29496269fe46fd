// RUN: heir-opt %s --mlir-disable-threading --arith-to-cggi
// SYMPTOM: crash, SIGSEGV in heir::arith::ConvertShOp
module {
  func.func @entry(%arg0: i32, %arg1: i32) {
    %0 = arith.shrsi %arg1, %arg0 : i32
    return
  }
}
