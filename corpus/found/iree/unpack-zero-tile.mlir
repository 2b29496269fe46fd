// RUN: iree-opt %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(iree-codegen-decompose-pack-unpack-ops{tile-outer-to-one=true}))'
// SYMPTOM: crash, SIGFPE in UnPackOpTiling::getTiledImplementation
module {
  func.func @entry(%arg0: tensor<1x1x1x1xi32>, %arg1: tensor<?x1x?x?x?xi32>) -> tensor<1x1x1x1xi32> {
    %c0 = arith.constant 0 : index
    %unpack = linalg.unpack %arg1 inner_dims_pos = [0] inner_tiles = [%c0] into %arg0 : tensor<?x1x?x?x?xi32> -> tensor<1x1x1x1xi32>
    return %unpack : tensor<1x1x1x1xi32>
  }
}
