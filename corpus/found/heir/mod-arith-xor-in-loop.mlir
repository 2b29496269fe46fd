// RUN: heir-opt %s --mlir-disable-threading --arith-to-mod-arith
// SYMPTOM: crash, fatal error: pattern 'ConvertAny' produced IR that could not be legalized. new ops:... in ConvertAny
module {
  func.func @entry(%arg0: index, %arg1: i32) {
    %0:2 = affine.for %arg2 = 0 to 1 iter_args(%arg3 = %arg0, %arg4 = %arg1) -> (index, i32) {
      %1:2 = affine.delinearize_index %arg0 into (1) : index, index
      %2 = affine.linearize_index [%1#0] by () : index
      %3 = affine.delinearize_index %arg0 into () : index
      %4 = affine.linearize_index [] by () : index
      %5 = arith.subi %4, %2 : index
      %6 = arith.subi %5, %arg0 : index
      %7 = arith.xori %6, %3 : index
      affine.yield %7, %arg1 : index, i32
    }
    return
  }
}
