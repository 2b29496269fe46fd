// [[1, 2, 3], [4, 5, 6]] => [4, 6] | [[1, 4, 3], [4, 6, 6]] | [[1, 2, 3, 1, 2, 3], [4, 5, 6, 4, 5, 6]]
func.func @slices(%t: tensor<2x3xi32>) -> (tensor<2xi32>, tensor<2x3xi32>, tensor<2x6xi32>) {
  %0 = tensor.extract_slice %t[1, 0] [1, 2] [1, 2] : tensor<2x3xi32> to tensor<2xi32>
  %1 = tensor.insert_slice %0 into %t[0, 1] [2, 1] [1, 1] : tensor<2xi32> into tensor<2x3xi32>
  %2 = tensor.concat dim(1) %t, %t : (tensor<2x3xi32>, tensor<2x3xi32>) -> tensor<2x6xi32>
  return %0, %1, %2 : tensor<2xi32>, tensor<2x3xi32>, tensor<2x6xi32>
}

// [7, 8] | 1 => [0, 7, 8, 3]
// [7, 8] | 2 => undefined: shape differs from its type
func.func @pad(%t: tensor<2xindex>, %low: index) -> tensor<4xindex> {
  %0 = tensor.pad %t low[%low] high[1] {
  ^bb0(%i: index):
    tensor.yield %i : index
  } : tensor<2xindex> to tensor<?xindex>
  %1 = tensor.cast %0 : tensor<?xindex> to tensor<4xindex>
  return %1 : tensor<4xindex>
}

// 9 => [uninitialized, 9]
func.func @empty(%a: i32) -> tensor<2xi32> {
  %one = arith.constant 1 : index
  %e = tensor.empty() : tensor<2xi32>
  %0 = tensor.insert %a into %e[%one] : tensor<2xi32>
  return %0 : tensor<2xi32>
}

// [[1, 2], [3, 4]] | [[1], [0], [1]] => [[2, 4], [1, 3], [2, 4]]
func.func @gather(%t: tensor<2x2xi32>, %at: tensor<3x1xindex>) -> tensor<3x2xi32> {
  %0 = "tensor.gather"(%t, %at) <{gather_dims = array<i64: 1>}> : (tensor<2x2xi32>, tensor<3x1xindex>) -> tensor<3x2xi32>
  return %0 : tensor<3x2xi32>
}

// [[1, 2], [3, -4]] | 100 => [[107, 94], [91, 122]] | [[1, 3], [2, -4]]
func.func @named(%a: tensor<2x2xi8>, %c: tensor<2x2xi32>) -> (tensor<2x2xi32>, tensor<2x2xi8>) {
  %0 = linalg.matmul ins(%a, %a : tensor<2x2xi8>, tensor<2x2xi8>) outs(%c : tensor<2x2xi32>) -> tensor<2x2xi32>
  %1 = linalg.transpose ins(%a : tensor<2x2xi8>) outs(%a : tensor<2x2xi8>) permutation = [1, 0]
  return %0, %1 : tensor<2x2xi32>, tensor<2x2xi8>
}

// [1, 2, 3, 4] | [10, 1] | 0 => [12, 23, 34]
func.func @convolution(%a: memref<4xi32>, %w: memref<2xi32>, %out: memref<3xi32>) -> memref<3xi32> {
  linalg.conv_1d ins(%a, %w : memref<4xi32>, memref<2xi32>) outs(%out : memref<3xi32>)
  return %out : memref<3xi32>
}

// [[1, 2], [3, 4]] | 0 | 0 => [4, 10] | unknown
func.func @order(%a: tensor<2x2xi32>, %rows: tensor<2xi32>, %all: tensor<i32>) -> (tensor<2xi32>, tensor<i32>) {
  %0 = linalg.reduce ins(%a : tensor<2x2xi32>) outs(%rows : tensor<2xi32>) dimensions = [1] (%x: i32, %sum: i32) {
    %twice = arith.addi %sum, %sum : i32
    %next = arith.addi %twice, %x : i32
    linalg.yield %next : i32
  }
  %1 = linalg.reduce ins(%a : tensor<2x2xi32>) outs(%all : tensor<i32>) dimensions = [0, 1] (%x: i32, %sum: i32) {
    %next = arith.subi %x, %sum : i32
    linalg.yield %next : i32
  }
  return %0, %1 : tensor<2xi32>, tensor<i32>
}

// [5, 5, 5] | 0 => [5, 6, 5]
// [5, 5, 5] | 1 => undefined: data race
func.func @in_place(%m: memref<3xindex>, %offset: index) -> memref<3xindex> {
  %from = memref.subview %m[0] [2] [1] : memref<3xindex> to memref<2xindex, strided<[1]>>
  %to = memref.subview %m[%offset] [2] [1] : memref<3xindex> to memref<2xindex, strided<[1], offset: ?>>
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%from : memref<2xindex, strided<[1]>>) outs(%to : memref<2xindex, strided<[1], offset: ?>>) {
  ^bb0(%x: index, %old: index):
    %i = linalg.index 0 : index
    %sum = arith.addi %x, %i : index
    linalg.yield %sum : index
  }
  return %m : memref<3xindex>
}

// [[1, 2, 3], [4, 5, 6]] | 0 => [[[1, 2], [4, 5]], [[3, 0], [6, 0]]] | [[1, 2, 3], [4, 5, 6]]
func.func @pack(%a: tensor<2x3xi32>, %padding: i32) -> (tensor<2x2x2xi32>, tensor<2x3xi32>) {
  %tiles = tensor.empty() : tensor<2x2x2xi32>
  %plain = tensor.empty() : tensor<2x3xi32>
  %0 = linalg.pack %a padding_value(%padding : i32) outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2] into %tiles : tensor<2x3xi32> -> tensor<2x2x2xi32>
  %1 = linalg.unpack %0 outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2] into %plain : tensor<2x2x2xi32> -> tensor<2x3xi32>
  return %0, %1 : tensor<2x2x2xi32>, tensor<2x3xi32>
}

// [[1, 2], [3, 2147483647]] | [[10, 1]] => [[11, 3], [13, unknown]] | [[0, 1], [0, 1073741824]] | [[2], [2147483647]] | [[3, 2147483647], [1, 2]]
func.func @tosa(%a: tensor<2x2xi32>, %b: tensor<1x2xi32>) -> (tensor<2x2xi32>, tensor<2x2xi32>, tensor<2x1xi32>, tensor<2x2xi32>) {
  %0 = tosa.add %a, %b : (tensor<2x2xi32>, tensor<1x2xi32>) -> tensor<2x2xi32>
  %1 = tosa.arithmetic_right_shift %a, %b {round = true} : (tensor<2x2xi32>, tensor<1x2xi32>) -> tensor<2x2xi32>
  %2 = tosa.reduce_max %a {axis = 1 : i32} : (tensor<2x2xi32>) -> tensor<2x1xi32>
  %3 = tosa.reverse %a {axis = 0 : i32} : (tensor<2x2xi32>) -> tensor<2x2xi32>
  return %0, %1, %2, %3 : tensor<2x2xi32>, tensor<2x2xi32>, tensor<2x1xi32>, tensor<2x2xi32>
}

// [256, 0, -1] => [1, 0, 1] | [1, 0, 1] | [0, 0, -1] | 0
func.func @tosa_casts(%a: tensor<3xi32>) -> (tensor<3xi1>, tensor<3xi8>, tensor<3xi8>, tensor<i32>) {
  %0 = tosa.cast %a : (tensor<3xi32>) -> tensor<3xi1>
  %1 = tosa.cast %0 : (tensor<3xi1>) -> tensor<3xi8>
  %2 = tosa.cast %a : (tensor<3xi32>) -> tensor<3xi8>
  %3 = tosa.argmax %1 {axis = 0 : i32} : (tensor<3xi8>) -> tensor<i32>
  return %0, %1, %2, %3 : tensor<3xi1>, tensor<3xi8>, tensor<3xi8>, tensor<i32>
}

// [[[1, 2], [3, 4]]] => [[[7, 10], [15, 22]]] | [[[1, 2, 1, 2], [3, 4, 3, 4]]] | [[[-1, -2], [-3, -4]]]
func.func @tosa_with_operands(%a: tensor<1x2x2xi8>) -> (tensor<1x2x2xi32>, tensor<1x2x4xi8>, tensor<1x2x2xi8>) {
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %times = "tosa.const_shape"() <{values = dense<[1, 1, 2]> : tensor<3xindex>}> : () -> !tosa.shape<3>
  %0 = tosa.matmul %a, %a, %zero, %zero : (tensor<1x2x2xi8>, tensor<1x2x2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2xi32>
  %1 = tosa.tile %a, %times : (tensor<1x2x2xi8>, !tosa.shape<3>) -> tensor<1x2x4xi8>
  %2 = tosa.negate %a, %zero, %zero : (tensor<1x2x2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2xi8>
  return %0, %1, %2 : tensor<1x2x2xi32>, tensor<1x2x4xi8>, tensor<1x2x2xi8>
}

// [7, 8] | [[1], [1]] => undefined: coordinates that are not unique
func.func @unique_gather(%t: tensor<2xi32>, %at: tensor<2x1xindex>) -> tensor<2xi32> {
  %0 = tensor.gather %t[%at] gather_dims([0]) unique : (tensor<2xi32>, tensor<2x1xindex>) -> tensor<2xi32>
  return %0 : tensor<2xi32>
}
