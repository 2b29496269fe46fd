// RUN: iree-opt %s --mlir-disable-threading --iree-codegen-decompose-linalg-generic
// SYMPTOM: wrong-result, wrong result from iree-codegen-decompose-linalg-generic
// RIGHT: 1
// WRONG: 0
#map = affine_map<(d0) -> (d0)>
module {
  func.func @main() -> i16 {
    %c0 = arith.constant 0 : index
    %cst = arith.constant dense<0> : tensor<1xi16>
    %cst_0 = arith.constant dense<1> : tensor<1xi16>
    %true = arith.constant true
    %0:2 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = ["parallel"]} ins(%cst : tensor<1xi16>) outs(%cst, %cst_0 : tensor<1xi16>, tensor<1xi16>) {
    ^bb0(%in: i16, %out: i16, %out_1: i16):
      %1 = arith.extsi %true : i1 to i16
      %2 = arith.addi %in, %1 : i16
      linalg.yield %2, %out_1 : i16, i16
    } -> (tensor<1xi16>, tensor<1xi16>)
    %extracted = tensor.extract %0#1[%c0] : tensor<1xi16>
    return %extracted : i16
  }
}
