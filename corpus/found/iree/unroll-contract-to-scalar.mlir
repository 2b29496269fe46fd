// RUN: iree-opt %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(iree-spirv-initial-vector-lowering))'
// SYMPTOM: crash, SIGSEGV in iree_compiler::populateVectorUnrollPatterns
#map = affine_map<(d0) -> (d0)>
#map1 = affine_map<(d0) -> ()>
module {
  func.func @entry(%arg0: f32, %arg1: vector<1xf32>) -> f32 {
    %0 = vector.contract {indexing_maps = [#map, #map, #map1], iterator_types = ["reduction"], kind = #vector.kind<add>} %arg1, %arg1, %arg0 : vector<1xf32>, vector<1xf32> into f32
    return %0 : f32
  }
}
