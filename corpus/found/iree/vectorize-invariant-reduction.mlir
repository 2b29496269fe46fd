// RUN: iree-opt %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(iree-codegen-generic-vectorization))'
// SYMPTOM: wrong-result, wrong result from iree-codegen-generic-vectorization
// RIGHT: 2.0
// WRONG: 1.0
#map = affine_map<(d0) -> (d0)>
#map1 = affine_map<(d0) -> ()>
module {
  func.func @main() -> f32 {
    %cst = arith.constant 1.000000e+00 : f32
    %cst_0 = arith.constant dense<0.000000e+00> : tensor<f32>
    %cst_1 = arith.constant dense<1.000000e+00> : tensor<2xf32>
    %0 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["reduction"]} ins(%cst_1 : tensor<2xf32>) outs(%cst_0 : tensor<f32>) {
    ^bb0(%in: f32, %out: f32):
      %1 = arith.addf %cst, %out : f32
      linalg.yield %1 : f32
    } -> tensor<f32>
    %extracted = tensor.extract %0[] : tensor<f32>
    return %extracted : f32
  }
}
