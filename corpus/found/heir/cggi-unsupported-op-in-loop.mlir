// RUN: heir-opt %s --mlir-disable-threading --arith-to-cggi
// SYMPTOM: crash, SIGSEGV in ConvertAny
module {
  func.func @entry(%arg0: i32, %arg1: vector<1xf32>) {
    %0 = affine.for %arg2 = 0 to 1 iter_args(%arg3 = %arg0) -> (i32) {
      %1 = arith.cmpf ule, %arg1, %arg1 : vector<1xf32>
      affine.yield %arg0 : i32
    }
    return
  }
}
