// RUN: mlir-opt-22 %s --mlir-disable-threading --one-shot-bufferize=bufferize-function-boundaries
// SYMPTOM: wrong-result, wrong result from one-shot-bufferize
// RIGHT: -1
// WRONG: 0
#map = affine_map<(d0, d1) -> (d0, d1)>
module {
  func.func @entry(%arg0: tensor<1x1xindex>) -> tensor<1x1xindex> {
    %c0_i32 = arith.constant 0 : i32
    %c1_i32 = arith.constant 1 : i32
    %c2_i32 = arith.constant 2 : i32
    cf.br ^bb1(%c0_i32, %arg0 : i32, tensor<1x1xindex>)
  ^bb1(%0: i32, %1: tensor<1x1xindex>):  // 2 preds: ^bb0, ^bb1
    %2 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = ["parallel", "parallel"]} ins(%1, %arg0 : tensor<1x1xindex>, tensor<1x1xindex>) outs(%1 : tensor<1x1xindex>) {
    ^bb0(%in: index, %in_0: index, %out: index):
      %5 = arith.subi %in, %in_0 : index
      linalg.yield %5 : index
    } -> tensor<1x1xindex>
    %3 = arith.addi %0, %c1_i32 : i32
    %4 = arith.cmpi ult, %3, %c2_i32 : i32
    cf.cond_br %4, ^bb1(%3, %2 : i32, tensor<1x1xindex>), ^bb2
  ^bb2:  // pred: ^bb1
    return %2 : tensor<1x1xindex>
  }
  func.func @main() -> index {
    %c0 = arith.constant 0 : index
    %cst = arith.constant dense<1> : tensor<1x1xindex>
    %0 = call @entry(%cst) : (tensor<1x1xindex>) -> tensor<1x1xindex>
    %extracted = tensor.extract %0[%c0, %c0] : tensor<1x1xindex>
    return %extracted : index
  }
}
