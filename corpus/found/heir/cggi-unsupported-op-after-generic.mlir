// RUN: heir-opt %s --mlir-disable-threading --arith-to-cggi
// SYMPTOM: crash, SIGSEGV in arith-to-cggi
#map = affine_map<() -> ()>
module {
  func.func @entry(%arg0: i32, %arg1: i32, %arg2: memref<i32>) {
    linalg.generic {indexing_maps = [#map], iterator_types = []} outs(%arg2 : memref<i32>) {
    ^bb0(%out: i32):
      linalg.yield %arg0 : i32
    }
    %0 = arith.andi %arg0, %arg1 : i32
    return
  }
}
