// RUN: mlir-opt-22 %s --mlir-disable-threading --linalg-specialize-generic-ops
// SYMPTOM: crash, SIGSEGV in DecomposeProjectedPermutation
#map = affine_map<(d0) -> (d0)>
#map1 = affine_map<(d0) -> ()>
module {
  func.func @entry(%arg0: tensor<1xi8>, %arg1: f32) -> tensor<1xi8> {
    %0 = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel"]} ins(%arg0, %arg1 : tensor<1xi8>, f32) outs(%arg0 : tensor<1xi8>) {
    ^bb0(%in: i8, %in_0: f32, %out: i8):
      linalg.yield %out : i8
    } -> tensor<1xi8>
    return %0 : tensor<1xi8>
  }
}
