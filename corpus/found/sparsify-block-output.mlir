// RUN: mlir-opt-22 %s --mlir-disable-threading --sparsification
// SYMPTOM: crash, SIGSEGV in GenericOpSparsifier
#map = affine_map<(d0, d1) -> (d0, d1)>
#sparse = #sparse_tensor.encoding<{ map = (d0, d1) -> (d0 floordiv 3 : dense, d1 floordiv 3 : compressed, d0 mod 3 : dense, d1 mod 3 : dense) }>
module {
  func.func @entry(%arg0: tensor<1x1xf32, #sparse>) -> tensor<1x1xf32, #sparse> {
    %0 = linalg.generic {indexing_maps = [#map], iterator_types = ["parallel", "parallel"]} outs(%arg0 : tensor<1x1xf32, #sparse>) {
    ^bb0(%out: f32):
      linalg.yield %out : f32
    } -> tensor<1x1xf32, #sparse>
    return %0 : tensor<1x1xf32, #sparse>
  }
}
