// RUN: iree-opt %s --mlir-disable-threading
// SYMPTOM: crash, SIGSEGV in tosa::verifyBlockScaledTensorType
module {
  func.func @entry(%arg0: i32, %arg1: i8) {
    %2 = "tosa.logical_right_shift"(%arg1, %arg0) : (i8, i32) -> tensor<1xi8>
    return
  }
}
