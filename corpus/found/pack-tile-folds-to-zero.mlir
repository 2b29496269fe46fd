// RUN: mlir-opt-22 %s --mlir-disable-threading --canonicalize
// SYMPTOM: crash, SIGFPE in linalg::PackOp::requirePaddingValue
#map = affine_map<() -> (0)>
module {
  func.func @entry(%arg0: tensor<1x1xi1>, %arg1: i1, %arg2: index) -> tensor<?x1x?xi1> {
    %0 = affine.apply #map()
    %1 = tensor.empty(%arg2, %0) : tensor<?x1x?xi1>
    %pack = linalg.pack %arg0 padding_value(%arg1 : i1) inner_dims_pos = [0] inner_tiles = [%0] into %1 : tensor<1x1xi1> -> tensor<?x1x?xi1>
    return %pack : tensor<?x1x?xi1>
  }
}
