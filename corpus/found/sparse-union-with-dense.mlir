// RUN: mlir-opt-22 %s --mlir-disable-threading --sparsification-and-bufferization
// SYMPTOM: crash, SIGSEGV in sparse_tensor::LoopEmitter::emitForLoopOverTensorAtLvl
#map = affine_map<(d0, d1) -> (d0)>
#map1 = affine_map<(d0, d1) -> (d1)>
#map2 = affine_map<(d0, d1) -> (d0, d1)>
#sparse = #sparse_tensor.encoding<{ map = (d0) -> (d0 : compressed) }>
module {
  func.func @entry(%arg0: tensor<?x?xf32>, %arg1: tensor<?xf32, #sparse>, %arg2: tensor<?xf32>) -> tensor<?x?xf32> {
    %0 = linalg.generic {indexing_maps = [#map, #map1, #map2], iterator_types = ["parallel", "parallel"]} ins(%arg1, %arg2 : tensor<?xf32, #sparse>, tensor<?xf32>) outs(%arg0 : tensor<?x?xf32>) {
    ^bb0(%in: f32, %in_0: f32, %out: f32):
      %1 = sparse_tensor.binary %in, %in_0 : f32, f32 to f32
       overlap = {
      ^bb0(%arg3: f32, %arg4: f32):
        sparse_tensor.yield %in : f32
      }
       left = {
      ^bb0(%arg3: f32):
        sparse_tensor.yield %in_0 : f32
      }
       right = {
      ^bb0(%arg3: f32):
        sparse_tensor.yield %in : f32
      }
      linalg.yield %1 : f32
    } -> tensor<?x?xf32>
    return %0 : tensor<?x?xf32>
  }
}
