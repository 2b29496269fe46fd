// [1, 2] | 1 => 2 | [2, poison, 1] | [1, 0, 2, 0] | [1, 1, 2, 2]
// [1, poison] | 2 => poison | [poison, poison, 1] | [1, 0, poison, poison] | [1, 1, poison, poison]
func.func @lanes(%v: vector<2xi16>, %i: index) -> (i16, vector<3xi16>, vector<4xi8>, vector<4xi16>) {
  %0 = vector.extract %v[%i] : i16 from vector<2xi16>
  %1 = vector.shuffle %v, %v [1, -1, 2] : vector<2xi16>, vector<2xi16>
  %2 = vector.bitcast %v : vector<2xi16> to vector<4xi8>
  %3 = vector.interleave %v, %v : vector<2xi16> -> vector<4xi16>
  return %0, %1, %2, %3 : i16, vector<3xi16>, vector<4xi8>, vector<4xi16>
}

// [[1, 2, 3], [4, 5, 6]] => [[2, 3]] | [[1, 2, 3], [2, 3, 6]] | [[1, 4], [2, 5], [3, 6]]
func.func @windows(%v: vector<2x3xi32>) -> (vector<1x2xi32>, vector<2x3xi32>, vector<3x2xi32>) {
  %0 = vector.extract_strided_slice %v {offsets = [0, 1], sizes = [1, 2], strides = [1, 1]} : vector<2x3xi32> to vector<1x2xi32>
  %1 = vector.insert_strided_slice %0, %v {offsets = [1, 0], strides = [1, 1]} : vector<1x2xi32> into vector<2x3xi32>
  %2 = vector.transpose %v, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
  return %0, %1, %2 : vector<1x2xi32>, vector<2x3xi32>, vector<3x2xi32>
}

// [[1, 2], [3, -4]] | [10, 20] => [60, 20] | [[10, 20], [11, 22]] | [[101, 202], [203, 396]] | 10
func.func @reductions(%a: vector<2x2xi32>, %b: vector<2xi32>) -> (vector<2xi32>, vector<2x2xi32>, vector<2x2xi32>, i32) {
  %sum = vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]} %a, %b, %b : vector<2x2xi32>, vector<2xi32> into vector<2xi32>
  %0 = arith.maxsi %sum, %b : vector<2xi32>
  %1, %last = vector.scan <add>, %a, %b {inclusive = false, reduction_dim = 0 : i64} : vector<2x2xi32>, vector<2xi32>
  %2 = vector.outerproduct %b, %b, %a : vector<2xi32>, vector<2xi32>
  %3 = vector.reduction <minui>, %b : vector<2xi32> into i32
  return %0, %1, %2, %3 : vector<2xi32>, vector<2x2xi32>, vector<2x2xi32>, i32
}

// [[1, 2], [3, 4]] | [10, 20] | 1 => [11, 23]
// [[1, 2], [3, 4]] | [10, 20] | -5 => [10, 20]
// [[1, 2], [3, 4]] | [10, 20] | 9 => [13, 27]
func.func @masked(%a: vector<2x2xi32>, %b: vector<2xi32>, %n: index) -> vector<2xi32> {
  %two = arith.constant 2 : index
  %mask = vector.create_mask %two, %n : vector<2x2xi1>
  %0 = vector.mask %mask { vector.multi_reduction <add>, %a, %b [1] : vector<2x2xi32> to vector<2xi32> } : vector<2x2xi1> -> vector<2xi32>
  return %0 : vector<2xi32>
}

// [1, 2, 4] => 1088421888
// [1e20, 1, -1e20] => unknown
func.func @sum_in_any_order(%v: vector<3xf32>) -> i32 {
  %sum = vector.reduction <add>, %v : vector<3xf32> into f32
  %0 = arith.bitcast %sum : f32 to i32
  return %0 : i32
}

// [[1, 2, 3], [4, 5, 6]] | 1 | [[1, 1, 1], [0, 1, 1]] => [[2, 9], [3, 6], [9, 9]]
// [[1, 2, 3], [4, 5, 6]] | -1 | 1 => unsupported: transfer from a negative index
func.func @permuted_read(%m: memref<2x3xi32>, %j: index, %mask: vector<2x3xi1>) -> vector<3x2xi32> {
  %zero = arith.constant 0 : index
  %nine = arith.constant 9 : i32
  %0 = vector.transfer_read %m[%zero, %j], %nine, %mask {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<2x3xi32>, vector<3x2xi32>
  return %0 : vector<3x2xi32>
}

// [1, 2, 3] | [8, 9] | 1 => [1, 8, 9] | [1, 8, 9]
// [1, 2, 3] | [8, 9] | 2 => undefined: access out of bounds
func.func @write(%t: tensor<3xi32>, %v: vector<2xi32>, %i: index) -> (tensor<3xi32>, tensor<3xi32>) {
  %0 = vector.transfer_write %v, %t[%i] : vector<2xi32>, tensor<3xi32>
  %1 = vector.transfer_write %v, %t[%i] {in_bounds = [true]} : vector<2xi32>, tensor<3xi32>
  return %0, %1 : tensor<3xi32>, tensor<3xi32>
}

// [10, 20, 30] | [0, 1, 1] | [99, 2, 0] => [99, 20, 30] | [99, 10, 20] | [99, 30, 10]
// [10, 20, 30] | [1, 1, 1] | [99, 2, 0] => undefined: access out of bounds
func.func @masked_loads(%m: memref<3xi32>, %mask: vector<3xi1>, %v: vector<3xi32>) -> (vector<3xi32>, vector<3xi32>, vector<3xi32>) {
  %zero = arith.constant 0 : index
  %0 = vector.maskedload %m[%zero], %mask, %v : memref<3xi32>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  %1 = vector.expandload %m[%zero], %mask, %v : memref<3xi32>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  %2 = vector.gather %m[%zero][%v], %mask, %v : memref<3xi32>, vector<3xi32>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  return %0, %1, %2 : vector<3xi32>, vector<3xi32>, vector<3xi32>
}

// [1, 2, 3] | 1 => [2, 3, 3]
// [1, 2, 3] | 2 => unsupported: vector load or store out of bounds
func.func @load_and_store(%m: memref<3xi32>, %i: index) -> memref<3xi32> {
  %v = vector.load %m[%i] : memref<3xi32>, vector<2xi32>
  affine.vector_store %v, %m[0] : memref<3xi32>, vector<2xi32>
  return %m : memref<3xi32>
}

// [[1, 2], [3, 4]] | [1, 0] => [2, 1]
// [[1, 2], [3, 4]] | [3, 0] => unsupported: offset that leaves its row
func.func @gather_in_a_row(%m: memref<2x2xi32>, %v: vector<2xi32>) -> vector<2xi32> {
  %zero = arith.constant 0 : index
  %all = arith.constant dense<true> : vector<2xi1>
  %0 = vector.gather %m[%zero, %zero][%v], %all, %v : memref<2x2xi32>, vector<2xi32>, vector<2xi1>, vector<2xi32> into vector<2xi32>
  return %0 : vector<2xi32>
}

// [[1, 2], [3, 4]] | 1 | 9 => [9, 9]
// [[1, 2], [3, 4]] | 2 | 9 => unsupported: masked transfer with an index out of bounds
func.func @all_padding(%m: memref<2x2xi32>, %row: index, %padding: i32) -> vector<2xi32> {
  %two = arith.constant 2 : index
  %0 = vector.transfer_read %m[%row, %two], %padding : memref<2x2xi32>, vector<2xi32>
  return %0 : vector<2xi32>
}
