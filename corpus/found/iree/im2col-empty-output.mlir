// RUN: iree-opt %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(iree-codegen-materialize-vector-tile-sizes))'
// SYMPTOM: crash, SIGFPE in iree_compiler::IREE::LinalgExt::chooseDimToVectorize
module {
  func.func @alone(%arg0: tensor<1x1x1x1x1xf32>, %arg1: tensor<0x0x0x0x0xi32>) {
    %0 = iree_linalg_ext.im2col strides = [1, 1, 1, 1] dilations = [1, 1, 1, 1] kernel_size = [1, 1, 1, 1] offsets = [0, 0, 0, 0, 0] output_sizes = [[1], [1], [1], [1], [1, 1, 1, 1, 1]] batch_pos = [] m_pos = [0, 1, 1, 1] k_pos = [1] input_k_perm = [0, 1, 2, 3, 4] output_perm = [0, 1, 2, 3, 4] ins(%arg0 : tensor<1x1x1x1x1xf32>) outs(%arg1 : tensor<0x0x0x0x0xi32>) -> tensor<0x0x0x0x0xi32>
    return
  }
}
