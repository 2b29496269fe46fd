// RUN: heir-opt %s --mlir-disable-threading --arith-to-cggi-quart
// SYMPTOM: crash, uncaught: std::bad_optional_access in heir::arith::ConvertQuartExt
module {
  func.func @entry(%arg0: i32) {
    %0 = arith.extui %arg0 : i32 to i128
    return
  }
}
