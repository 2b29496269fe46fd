// RUN: mlir-opt-22 %s --mlir-disable-threading --canonicalize
// SYMPTOM: wrong-result, wrong result from canonicalizing linalg.pack
// RIGHT: 1
// WRONG: 0
module {
  func.func @entry(%arg0: index) -> tensor<4x1x1x2x3x2xindex> {
    %cst = arith.constant dense<0> : tensor<4x1x3xindex>
    %0 = tensor.empty() : tensor<4x1x3x4xindex>
    %pack = linalg.pack %cst padding_value(%arg0 : index) inner_dims_pos = [1] inner_tiles = [4] into %0 : tensor<4x1x3xindex> -> tensor<4x1x3x4xindex>
    %1 = tensor.empty() : tensor<4x1x1x2x3x2xindex>
    %pack_0 = linalg.pack %pack outer_dims_perm = [3, 2, 1, 0] inner_dims_pos = [2, 0] inner_tiles = [3, 2] into %1 : tensor<4x1x3x4xindex> -> tensor<4x1x1x2x3x2xindex>
    return %pack_0 : tensor<4x1x1x2x3x2xindex>
  }
  func.func @main() -> index {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %0 = call @entry(%c1) : (index) -> tensor<4x1x1x2x3x2xindex>
    %extracted = tensor.extract %0[%c1, %c0, %c0, %c0, %c0, %c0] : tensor<4x1x1x2x3x2xindex>
    return %extracted : index
  }
}
