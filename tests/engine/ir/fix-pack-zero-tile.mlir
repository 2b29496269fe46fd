// RUN: zerostep opt %s --inline --sccp --canonicalize | FileCheck %s
// RUN: not zerostep opt %s --inline --sccp --canonicalize --revert pack-zero-tile 2>&1 | FileCheck %s --check-prefix=REVERTED
// RUN: not zerostep opt %s --sccp --canonicalize --revert pack-zero-tile 2>&1 | FileCheck %s --check-prefix=REVERTED

// REVERTED: fuzzer/engine/folds/linalg.py:{{.*}}: runtime error: division by zero: 12 % 0

func.func private @nothing() -> index {
  %zero = arith.constant 0 : index
  return %zero : index
}

// CHECK-LABEL: @zero_tile_size
// CHECK: linalg.pack %{{.*}} padding_value({{.*}} inner_tiles = [%{{.*}}]
func.func @zero_tile_size(%row: tensor<12xf32>, %into: tensor<?x?xf32>, %pad: f32) -> tensor<?x?xf32> {
  %tile = call @nothing() : () -> index
  %packed = linalg.pack %row padding_value(%pad : f32) inner_dims_pos = [0] inner_tiles = [%tile] into %into : tensor<12xf32> -> tensor<?x?xf32>
  return %packed : tensor<?x?xf32>
}

// CHECK-LABEL: @padding_only_where_needed
// CHECK-NEXT: linalg.pack %{{[a-z0-9]+}} inner_dims_pos = [0] inner_tiles = [4]
// CHECK-NEXT: linalg.pack %{{.*}} padding_value({{.*}} inner_tiles = [5]
func.func @padding_only_where_needed(%row: tensor<12xf32>, %a: tensor<3x4xf32>, %b: tensor<3x5xf32>, %pad: f32) -> (tensor<3x4xf32>, tensor<3x5xf32>) {
  %even = linalg.pack %row padding_value(%pad : f32) inner_dims_pos = [0] inner_tiles = [4] into %a : tensor<12xf32> -> tensor<3x4xf32>
  %ragged = linalg.pack %row padding_value(%pad : f32) inner_dims_pos = [0] inner_tiles = [5] into %b : tensor<12xf32> -> tensor<3x5xf32>
  return %even, %ragged : tensor<3x4xf32>, tensor<3x5xf32>
}
