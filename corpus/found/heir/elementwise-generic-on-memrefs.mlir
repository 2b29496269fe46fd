// RUN: heir-opt %s --mlir-disable-threading --linalg-canonicalizations
// SYMPTOM: crash, SIGSEGV in heir::LinalgGenericToElementwise
#map = affine_map<(d0) -> (d0)>
module {
  func.func @entry(%arg0: f32, %arg1: memref<1xf32>) {
    linalg.generic {indexing_maps = [#map], iterator_types = ["parallel"]} outs(%arg1 : memref<1xf32>) {
    ^bb0(%out: f32):
      %0 = math.exp %arg0 : f32
      linalg.yield %0 : f32
    }
    return
  }
}
