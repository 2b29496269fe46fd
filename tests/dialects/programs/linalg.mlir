!matrix = tensor<4x4xf32>
!row = tensor<4xf32>

func.func @generic(%m: memref<4x3xindex>, %v: memref<4xindex>) {
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"], doc = "last"}
      ins(%m : memref<4x3xindex>) outs(%v : memref<4xindex>) attrs = {test.a} {
  ^bb0(%a: index, %b: index):
    %j = linalg.index 1 : index
    linalg.yield %j : index
  }
  return
}

func.func @named(%a: !matrix, %v: !row, %x: f32, %narrow: tensor<4x4xi8>, %bits: tensor<4x4xi1>, %sum: tensor<f64>) {
  %0 = linalg.fill ins(%x : f32) outs(%a : !matrix) -> !matrix
  %1 = linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%narrow : tensor<4x4xi8>) outs(%a : !matrix) -> !matrix
  %2 = linalg.matmul ins(%bits, %bits : tensor<4x4xi1>, tensor<4x4xi1>) outs(%bits : tensor<4x4xi1>) -> tensor<4x4xi1>
  %3 = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
      ins(%a, %narrow : !matrix, tensor<4x4xi8>) outs(%a : !matrix) -> !matrix
  %4 = linalg.contract indexing_maps = [affine_map<(m, k) -> (m, k)>, affine_map<(m, k) -> (k)>, affine_map<(m, k) -> (m)>]
      ins(%a, %v : !matrix, !row) outs(%v : !row) -> !row
  %5 = linalg.dot ins(%v, %v : !row, !row) outs(%sum : tensor<f64>) -> tensor<f64>
  %6 = linalg.elementwise kind=#linalg.elementwise_kind<max_signed> ins(%a, %a : !matrix, !matrix) outs(%a : !matrix) -> !matrix
  %7 = linalg.softmax dimension(1) ins(%a : !matrix) outs(%a : !matrix) -> !matrix
  return
}

func.func @listed(%a: !matrix, %v: !row) {
  %0 = linalg.map {arith.subf {fastmath = #arith.fastmath<nsz>}} ins(%a, %a : !matrix, !matrix) outs(%a : !matrix)
  %1 = linalg.reduce {arith.subf} ins(%a : !matrix) outs(%v : !row) dimensions = [0]
  %2 = linalg.reduce ins(%a : !matrix) outs(%v : !row) dimensions = [1] (%x: f32, %so_far: f32) {
    linalg.yield %x : f32
  }
  %3 = linalg.transpose ins(%a : !matrix) outs(%a : !matrix) permutation = [1, 0]
  %4 = linalg.broadcast ins(%v : !row) outs(%a : !matrix) dimensions = [1]
  return
}

func.func @packing(%a: tensor<5x4xf32>, %packed: tensor<?x3x2x?xf32>, %x: f32, %n: index) {
  %0 = linalg.pack %a padding_value(%x : f32) outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, %n]
      into %packed : tensor<5x4xf32> -> tensor<?x3x2x?xf32>
  %1 = linalg.unpack %0 outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, %n]
      into %a : tensor<?x3x2x?xf32> -> tensor<5x4xf32>
  return
}
