memref.global "private" constant @table : memref<2xi8> = dense<[1, -1]> {alignment = 16}
memref.global @blank : memref<f32> = uninitialized
memref.global "private" @elsewhere : memref<3xf32>

func.func @global() {
  %0 = memref.get_global @table : memref<2xi8>
  return
}

func.func @memrefs(%n: index, %x: f32, %bytes: memref<64xi8>, %shape: memref<1xindex>) {
  %m = memref.alloc() {alignment = 8} : memref<4x6xf32>
  %d = memref.alloca(%n)[%n] : memref<?xf32, strided<[1], offset: ?>>
  %v = memref.load %m[%n, %n] {nontemporal = true} : memref<4x6xf32>
  memref.store %v, %d[%n] : memref<?xf32, strided<[1],offset:?>>
  %old = memref.atomic_rmw mulf %x, %m[%n, %n] : (f32, memref<4x6xf32>) -> f32
  %row = memref.subview %m[2, 1] [1, 2] [1, 3] : memref<4x6xf32> to memref<2xf32, strided<[3], offset: 13>>
  memref.copy %row, %d : memref<2xf32, strided<[3], offset: 13>> to memref<?xf32, strided<[1], offset: ?>>
  %any = memref.cast %m : memref<4x6xf32> to memref<*xf32>
  %far = memref.memory_space_cast %m : memref<4x6xf32, 0> to memref<4x6xf32, 3>
  %flat = memref.collapse_shape %m [[0, 1]] : memref<4x6xf32> into memref<24xf32>
  %back = memref.expand_shape %flat [[0, 1]] output_shape [3, 8] : memref<24xf32> into memref<3x8xf32>
  %same = memref.reshape %m(%shape) : (memref<4x6xf32>, memref<1xindex>) -> memref<?xf32>
  %more = memref.realloc %flat(%n) : memref<24xf32> to memref<?xf32>
  %seen = memref.reinterpret_cast %any to offset: [%n], sizes: [2], strides: [5] : memref<*xf32> to memref<2xf32, strided<[5], offset: ?>>
  %words = memref.view %bytes[%n][%n] : memref<64xi8> to memref<?xi32>
  %turned = memref.transpose %m (i, j) -> (j, i) : memref<4x6xf32> to memref<6x4xf32, strided<[1, 6]>>
  %aligned = memref.assume_alignment %m, 8 : memref<4x6xf32>
  %parts:4 = memref.extract_strided_metadata %flat : memref<24xf32> -> memref<f32>, index, index, index
  %address = memref.extract_aligned_pointer_as_index %m : memref<4x6xf32> -> index
  %extent = memref.dim %any, %n : memref<*xf32>
  %rank = memref.rank %any : memref<*xf32>
  %kept = memref.alloca_scope -> f32 {
    memref.alloca_scope.return %x : f32
  }
  memref.dealloc %m : memref<4x6xf32>
  return
}

func.func @tensors(%n: index, %x: f32, %shape: tensor<1xindex>) {
  %t = tensor.empty() : tensor<4x6xf32>
  %d = tensor.splat %x[%n] : tensor<?xf32>
  %pair = tensor.from_elements %x, %x : tensor<2xf32>
  %none = tensor.from_elements : tensor<0xf32>
  %v = tensor.extract %d[%n] : tensor<?xf32>
  %u = tensor.insert %v into %t[%n, %n] : tensor<4x6xf32>
  %row = tensor.extract_slice %t[%n, 0] [1, %n] [1, 2] : tensor<4x6xf32> to tensor<?xf32>
  %w = tensor.insert_slice %pair into %t[1, 1] [2, 1] [1, %n] : tensor<2xf32> into tensor<4x6xf32>
  %any = tensor.cast %t : tensor<4x6xf32> to tensor<*xf32>
  %bits = tensor.bitcast %pair : tensor<2xf32> to tensor<2xi32>
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<4x6xf32> into tensor<24xf32>
  %back = tensor.expand_shape %d [[0, 1]] output_shape [%n, 2] : tensor<?xf32> into tensor<?x2xf32>
  %same = tensor.reshape %t(%shape) : (tensor<4x6xf32>, tensor<1xindex>) -> tensor<?xf32>
  %both = tensor.concat dim(0) %pair, %flat : (tensor<2xf32>, tensor<24xf32>) -> tensor<26xf32>
  %extent = tensor.dim %any, %n : tensor<*xf32>
  %rank = tensor.rank %any : tensor<*xf32>
  %made = tensor.generate %n {
  ^bb0(%i: index):
    tensor.yield %i : index
  } : tensor<?xindex>
  %padded = tensor.pad %t nofold low[1, %n] high[2, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<4x6xf32> to tensor<7x?xf32>
  return
}
