// RUN: heir-opt %s --mlir-disable-threading --tensor-linalg-to-affine-loops
// SYMPTOM: crash, tensor-linalg-to-affine-loops leaves IR that crashes the verifier or the printer
#map = affine_map<(d0) -> (d0)>
#map1 = affine_map<(d0) -> ()>
module {
  func.func @entry(%arg0: index, %arg1: i32, %arg2: memref<1xi32>, %arg3: memref<i32>) {
    linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["reduction"]} ins(%arg2 : memref<1xi32>) outs(%arg3 : memref<i32>) {
    ^bb0(%in: i32, %out: i32):
      memref.store %arg1, %arg2[%arg0] : memref<1xi32>
      linalg.yield %out : i32
    }
    return
  }
}
