!row = vector<4xf32>
!matrix = vector<2x4xf32>

func.func @shapes(%x: f32, %n: index) {
  %m = vector.broadcast %x : f32 to !matrix
  %r = vector.extract %m[%n] : !row from !matrix
  %0 = vector.insert %x, %m [1, %n] : f32 into !matrix
  %1 = vector.shape_cast %m : !matrix to vector<8xf32>
  %2 = vector.bitcast %r : !row to vector<16xi8>
  %3 = vector.extract_strided_slice %r {offsets = [1], sizes = [2], strides = [1]} : !row to vector<2xf32>
  %4 = vector.insert_strided_slice %3, %m {offsets = [1, 2], strides = [1]} : vector<2xf32> into !matrix
  %5:2 = vector.to_elements %3 : vector<2xf32>
  %6 = vector.from_elements %5#1, %5#0 : vector<2xf32>
  %7 = vector.transpose %m, [1, 0] : !matrix to vector<4x2xf32>
  %8 = vector.shuffle %r, %3 [5, -1, 0] : !row, vector<2xf32>
  %9 = vector.interleave %r, %r : !row -> vector<8xf32>
  %10:2 = vector.deinterleave %r : !row -> vector<2xf32>
  %11 = vector.step : vector<[4]xindex>
  %12 = vector.vscale
  vector.print %r : !row punctuation <comma>
  vector.print
  vector.print str "end"
  return
}

func.func @sums(%x: f32, %r: !row, %m: !matrix, %pair: vector<2xf32>, %n: index) {
  %0 = vector.fma %r, %r, %r : !row
  %1 = vector.reduction <minimumf>, %r, %x fastmath<nnan> : !row into f32
  %2 = vector.multi_reduction <add>, %m, %r [0] : !matrix to !row
  %3:2 = vector.scan <mul>, %m, %pair {inclusive = false, reduction_dim = 1} : !matrix, vector<2xf32>
  %4 = vector.outerproduct %pair, %r, %m {kind = #vector.kind<maxnumf>} : vector<2xf32>, !row
  %5 = vector.outerproduct %r, %x : !row, f32
  %6 = vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]}
      %m, %r, %pair : !matrix, !row into vector<2xf32>
  %some = vector.create_mask %n : vector<4xi1>
  %7 = vector.mask %some { vector.reduction <add>, %r : !row into f32 } : vector<4xi1> -> f32
  %8 = vector.mask %some, %r { vector.yield %r : !row } : vector<4xi1> -> !row
  return
}

func.func @memory(%b: memref<8x8xf32>, %t: tensor<?xf32>, %n: index, %x: f32, %at: vector<4xi32>, %turned: vector<4x2xi1>) {
  %some = vector.constant_mask [3] : vector<4xi1>
  %r = vector.load %b[%n, %n] {alignment = 4} : memref<8x8xf32>, !row
  vector.store %r, %b[%n, %n] : memref<8x8xf32>, !row
  %0 = vector.maskedload %b[%n, %n], %some, %r : memref<8x8xf32>, vector<4xi1>, !row into !row
  vector.compressstore %b[%n, %n], %some, %r : memref<8x8xf32>, vector<4xi1>, !row
  %1 = vector.gather %t[%n] [%at], %some, %r : tensor<?xf32>, vector<4xi32>, vector<4xi1>, !row into !row
  vector.scatter %b[%n, %n] [%at], %some, %r : memref<8x8xf32>, vector<4xi32>, vector<4xi1>, !row
  %m = vector.transfer_read %b[%n, %n], %x, %turned {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<8x8xf32>, !matrix
  vector.transfer_write %m, %b[%n, %n] {in_bounds = [true, false]} : !matrix, memref<8x8xf32>
  %2 = vector.transfer_write %r, %t[%n], %some : !row, tensor<?xf32>
  %3 = vector.type_cast %b : memref<8x8xf32> to memref<vector<8x8xf32>>
  return
}
