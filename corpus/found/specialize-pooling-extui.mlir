// RUN: mlir-opt-22 %s --mlir-disable-threading --linalg-specialize-generic-ops
// SYMPTOM: wrong-result, wrong result from linalg-specialize-generic-ops
// RIGHT: 4294934528
// WRONG: 0
#map = affine_map<(d0, d1, d2, d3, d4, d5) -> (d0, d1 + d4, d2 * 2 + d5 * 2, d3)>
#map1 = affine_map<(d0, d1, d2, d3, d4, d5) -> (d4, d5)>
#map2 = affine_map<(d0, d1, d2, d3, d4, d5) -> (d0, d1, d2, d3)>
module {
  func.func @main() -> i64 {
    %c0 = arith.constant 0 : index
    %cst = arith.constant dense<-32768> : tensor<1x1x1x1xi32>
    %cst_0 = arith.constant dense<0> : tensor<1x1xi32>
    %cst_1 = arith.constant dense<0> : tensor<1x1x1x1xi64>
    %0 = linalg.generic {indexing_maps = [#map, #map1, #map2], iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction", "reduction"]} ins(%cst, %cst_0 : tensor<1x1x1x1xi32>, tensor<1x1xi32>) outs(%cst_1 : tensor<1x1x1x1xi64>) {
    ^bb0(%in: i32, %in_2: i32, %out: i64):
      %1 = arith.extui %in : i32 to i64
      %2 = arith.maxsi %out, %1 : i64
      linalg.yield %2 : i64
    } -> tensor<1x1x1x1xi64>
    %extracted = tensor.extract %0[%c0, %c0, %c0, %c0] : tensor<1x1x1x1xi64>
    return %extracted : i64
  }
}
