// RUN: mlir-opt-22 %s --mlir-disable-threading --sparse-reinterpret-map
// SYMPTOM: crash, SIGSEGV in sparse_tensor::IterationGraphSorter::addConstraints
#map = affine_map<(d0) -> (d0)>
#sparse = #sparse_tensor.encoding<{ map = (d0) -> (d0 floordiv 2 : dense, d0 mod 2 : dense) }>
module {
  func.func @entry(%arg0: tensor<1xf32, #sparse>) -> tensor<1xf32, #sparse> {
    %0 = linalg.generic {indexing_maps = [#map], iterator_types = ["parallel"]} outs(%arg0 : tensor<1xf32, #sparse>) {
    ^bb0(%out: f32):
      linalg.yield %out : f32
    } -> tensor<1xf32, #sparse>
    return %0 : tensor<1xf32, #sparse>
  }
}
