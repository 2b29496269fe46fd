// 0 => 5
// 1 => uninitialized
// 2 => undefined: access out of bounds
// -1 => undefined: access out of bounds
// poison => undefined: poison index
func.func @uninitialized(%i: index) -> i32 {
  %five = arith.constant 5 : i32
  %m = memref.alloca() : memref<2xi32>
  affine.store %five, %m[0] : memref<2xi32>
  %0 = memref.load %m[%i] : memref<2xi32>
  return %0 : i32
}

// 5 => undefined: use after free
func.func @freed_through_a_view(%a: i32) -> i32 {
  %m = memref.alloc() : memref<2xi32>
  %v = memref.cast %m : memref<2xi32> to memref<?xi32>
  memref.dealloc %v : memref<?xi32>
  %0 = affine.load %m[0] : memref<2xi32>
  return %0 : i32
}

// 5 => undefined: use after free
func.func @stack() -> memref<i32> {
  %m = memref.alloca() : memref<i32>
  return %m : memref<i32>
}
func.func @escaped(%a: i32) {
  %m = call @stack() : () -> memref<i32>
  memref.store %a, %m[] : memref<i32>
  return
}

// 5 => undefined: write to a constant
memref.global constant @fixed : memref<i32> = dense<1>
func.func @constant(%a: i32) {
  %m = memref.get_global @fixed : memref<i32>
  memref.store %a, %m[] : memref<i32>
  return
}

// 5 => 1 | 6
memref.global @counter : memref<i32> = dense<1>
func.func @atomic(%a: i32) -> (i32, i32) {
  %m = memref.get_global @counter : memref<i32>
  %0 = memref.atomic_rmw addi %a, %m[] : (i32, memref<i32>) -> i32
  %1 = memref.load %m[] : memref<i32>
  return %0, %1 : i32, i32
}

// [[1, 2, 3], [4, 5, 6]] | 1 => [2, 5] | 1 | 3 | [[1, 4], [2, 5], [3, 6]]
// [[1, 2, 3], [4, 5, 6]] | 3 => undefined: slice out of bounds
func.func @views(%m: memref<2x3xi32>, %j: index) -> (memref<2xi32, strided<[3], offset: ?>>, index, index, memref<3x2xi32, strided<[1, 3]>>) {
  %0 = memref.subview %m[0, %j] [2, 1] [1, 1] : memref<2x3xi32> to memref<2xi32, strided<[3], offset: ?>>
  %base, %offset, %size, %stride = memref.extract_strided_metadata %0 : memref<2xi32, strided<[3], offset: ?>> -> memref<i32>, index, index, index
  %1 = memref.transpose %m (i, j) -> (j, i) : memref<2x3xi32> to memref<3x2xi32, strided<[1, 3]>>
  return %0, %offset, %stride, %1 : memref<2xi32, strided<[3], offset: ?>>, index, index, memref<3x2xi32, strided<[1, 3]>>
}

// [1, 2, 3, 4] | 1 => [2, 4]
// [1, 2, 3, 4] | 2 => undefined: access out of bounds
func.func @reinterpret(%m: memref<4xi32>, %offset: index) -> memref<2xi32> {
  %0 = memref.reinterpret_cast %m to offset: [%offset], sizes: [2], strides: [2] : memref<4xi32> to memref<2xi32, strided<[2], offset: ?>>
  %1 = memref.alloc() : memref<2xi32>
  memref.copy %0, %1 : memref<2xi32, strided<[2], offset: ?>> to memref<2xi32>
  return %1 : memref<2xi32>
}

// [1, 2, 3, 4] | 0 => [[1, 2]]
// [1, 2, 3, 4] | 1 => undefined: layout differs from its type
func.func @cast(%m: memref<4xi32>, %offset: index) -> memref<1x2xi32> {
  %0 = memref.subview %m[%offset] [2] [1] : memref<4xi32> to memref<2xi32, strided<[1], offset: ?>>
  %1 = memref.cast %0 : memref<2xi32, strided<[1], offset: ?>> to memref<2xi32>
  %2 = memref.expand_shape %1 [[0, 1]] output_shape [1, 2] : memref<2xi32> into memref<1x2xi32>
  return %2 : memref<1x2xi32>
}

// [1, 2] => [1, 2, uninitialized]
func.func @realloc(%m: memref<2xi32>) -> memref<3xi32> {
  %own = memref.alloc() : memref<2xi32>
  memref.copy %m, %own : memref<2xi32> to memref<2xi32>
  %0 = memref.realloc %own : memref<2xi32> to memref<3xi32>
  return %0 : memref<3xi32>
}

// 1.0 => [uninitialized, uninitialized, uninitialized, uninitialized, 0, 0, -128, 63]
func.func @bytes(%a: f32) -> memref<8xi8> {
  %four = arith.constant 4 : index
  %m = memref.alloc() : memref<8xi8>
  %v = memref.view %m[%four][] : memref<8xi8> to memref<f32>
  memref.store %a, %v[] : memref<f32>
  return %m : memref<8xi8>
}

// 7 => 7
func.func @tiled_layout(%a: i32) -> i32 {
  %m = memref.alloc() : memref<4xi32, affine_map<(i) -> (i floordiv 2, i mod 2)>>
  affine.store %a, %m[3] : memref<4xi32, affine_map<(i) -> (i floordiv 2, i mod 2)>>
  %0 = affine.load %m[3] : memref<4xi32, affine_map<(i) -> (i floordiv 2, i mod 2)>>
  return %0 : i32
}

// 1000000000000 => unsupported: too many elements
// -1 => undefined: negative size
func.func @huge(%n: index) {
  %m = memref.alloc(%n) : memref<?xi32>
  return
}

// [[1, 2], [3, 4]] => [2, 3, 4]
func.func @dma(%m: memref<2x2xi32>) -> memref<3xi32, 1> {
  %three = arith.constant 3 : index
  %0 = memref.alloc() : memref<3xi32, 1>
  %tag = memref.alloc() : memref<1xi32>
  affine.dma_start %m[0, 1], %0[0], %tag[0], %three : memref<2x2xi32>, memref<3xi32, 1>, memref<1xi32>
  affine.dma_wait %tag[0], %three : memref<1xi32>
  return %0 : memref<3xi32, 1>
}

// 1 => unsupported: write to a buffer that a tensor or clone shares
func.func @shared_with_a_tensor(%a: i32) -> tensor<i32> {
  %m = memref.alloc() : memref<i32>
  %0 = "bufferization.to_tensor"(%m) <{restrict}> : (memref<i32>) -> tensor<i32>
  memref.store %a, %m[] : memref<i32>
  return %0 : tensor<i32>
}

// 258 => [2, 1, 2, 1, 2, 1, 2, 1]
func.func @a_view_for_each_iteration(%a: i16) -> memref<8xi8> {
  %m = memref.alloc() : memref<8xi8>
  affine.parallel (%i) = (0) to (8) step (2) {
    %v = memref.view %m[%i][] : memref<8xi8> to memref<i16>
    memref.store %a, %v[] : memref<i16>
  }
  return %m : memref<8xi8>
}

// 7 | 0 => 7
// 7 | 1 => undefined: use after free
func.func @stack_of_an_iteration(%a: i32, %trips: index) -> i32 {
  %outer = memref.alloca() : memref<i32>
  %last = affine.for %i = 0 to %trips iter_args(%m = %outer) -> memref<i32> {
    %inner = memref.alloca() : memref<i32>
    affine.yield %inner : memref<i32>
  }
  memref.store %a, %last[] : memref<i32>
  %0 = memref.load %last[] : memref<i32>
  return %0 : i32
}

// [1, 2, 3, 4] | 2 | 1 => 4
// [1, 2, 3, 4] | 1 | 1 => unsupported: memref layout that overlaps itself
// [1, 2, 3, 4] | 2 | 0 => unsupported: memref layout that overlaps itself
func.func @overlapping_layout(%m: memref<4xi32>, %stride: index, %step: index) -> i32 {
  %rows = memref.reinterpret_cast %m to offset: [0], sizes: [2, 2], strides: [%stride, 1] : memref<4xi32> to memref<2x2xi32, strided<[?, 1]>>
  %v = memref.subview %rows[0, 0] [2, 2] [1, %step] : memref<2x2xi32, strided<[?, 1]>> to memref<2x2xi32, strided<[?, ?]>>
  %0 = affine.load %v[1, 1] : memref<2x2xi32, strided<[?, ?]>>
  return %0 : i32
}

// 1 => unsupported: memref layout that overlaps itself
func.func @overlapping_allocation(%stride: index) {
  %m = memref.alloc()[%stride] : memref<2x2xi32, strided<[?, 1]>>
  return
}

// 1 => undefined: data race
func.func @race_between_views(%a: i16) {
  %m = memref.alloc() : memref<8xi8>
  affine.parallel (%i) = (0) to (2) {
    %v = memref.view %m[%i][] : memref<8xi8> to memref<i16>
    memref.store %a, %v[] : memref<i16>
  }
  return
}

// [1, 2, 3, 4] | 2 => [1, 2, 1, 2]
// [1, 2, 3, 4] | 1 => unsupported: copy between memrefs that overlap
func.func @copy_between_views(%m: memref<4xi8>, %shift: index) -> memref<4xi8> {
  %zero = arith.constant 0 : index
  %from = memref.view %m[%zero][] : memref<4xi8> to memref<1xi16>
  %to = memref.view %m[%shift][] : memref<4xi8> to memref<1xi16>
  memref.copy %from, %to : memref<1xi16> to memref<1xi16>
  return %m : memref<4xi8>
}
