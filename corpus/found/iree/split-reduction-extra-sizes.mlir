// RUN: iree-opt %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(iree-dispatch-creation-form-split-reduction-dispatches{split-size=1,1,1}))'
// SYMPTOM: crash, SIGSEGV in getAsIndexOpFoldResult
#map = affine_map<(d0, d1) -> (d1)>
#map1 = affine_map<(d0, d1) -> (d0)>
module {
  func.func @entry(%arg0: tensor<1xi32>) {
    %0 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "reduction"]} ins(%arg0 : tensor<1xi32>) outs(%arg0 : tensor<1xi32>) {
    ^bb0(%in: i32, %out: i32):
      linalg.yield %out : i32
    } -> tensor<1xi32>
    return
  }
}
