// RUN: mlir-opt-22 %s --mlir-disable-threading
// SYMPTOM: crash, SIGSEGV in cf::SwitchOp::verify
module {
  func.func @entry(%arg0: i32) {
    "cf.switch"(%arg0, %arg0)[^bb0, ^bb1] <{case_operand_segments = array<i32: 1>, operandSegmentSizes = array<i32: 1, 0, 1>}> : (i32, i32) -> ()
  ^bb0:
    return
  ^bb1(%arg1: i32):
    return
  }
}
