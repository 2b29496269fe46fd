// RUN: mlir-opt-22 %s --mlir-disable-threading --sparsification-and-bufferization
// SYMPTOM: crash, SIGSEGV in GenericOpReinterpretMap
#map = affine_map<(d0, d1) -> (d0 + d1)>
#map1 = affine_map<(d0, d1) -> (d1)>
#map2 = affine_map<(d0, d1) -> (d0)>
#sparse = #sparse_tensor.encoding<{ map = (d0) -> (d0 floordiv 4 : dense, d0 mod 4 : dense) }>
module {
  func.func @entry(%arg0: tensor<1xf32>, %arg1: tensor<1xf32, #sparse>) -> tensor<1xf32> {
    %0 = linalg.generic {indexing_maps = [#map, #map1, #map2], iterator_types = ["parallel", "reduction"]} ins(%arg1, %arg0 : tensor<1xf32, #sparse>, tensor<1xf32>) outs(%arg0 : tensor<1xf32>) {
    ^bb0(%in: f32, %in_0: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<1xf32>
    return %0 : tensor<1xf32>
  }
}
