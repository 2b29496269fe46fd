// RUN: zerostep opt %s --affine-loop-tile=tile-sizes=4,8 | FileCheck %s
// RUN: zerostep opt %s --affine-loop-tile="tile-size=4 separate" | FileCheck %s --check-prefix=SEPARATE
// RUN: zerostep opt %s --affine-loop-tile=tile-sizes=4,0 | FileCheck %s --check-prefix=SAME
// RUN: zerostep opt %s --affine-loop-tile=tile-size=9223372036854775807 | FileCheck %s --check-prefix=SAME

// CHECK-LABEL: @forwards
// CHECK-NEXT: affine.for %[[ROW:.*]] = 1 to 9 step 4
// CHECK-NEXT: affine.for %[[COLUMN:.*]] = 1 to 11 step 8
// CHECK-NEXT: affine.for %{{.*}} = {{.*}}(%[[ROW]]) to {{[^m].*}}(%[[ROW]])
// CHECK-NEXT: affine.for %{{.*}} = {{.*}}(%[[COLUMN]]) to min {{.*}}(%[[COLUMN]])
// CHECK-NEXT: affine.load
// SEPARATE-LABEL: @forwards
// SEPARATE: affine.if
// SEPARATE-NOT: min
// SEPARATE: else
// SEPARATE: to min
// SAME-NOT: step
func.func @forwards(%m: memref<12x12xf32>) {
  affine.for %i = 1 to 9 {
    affine.for %j = 1 to 11 {
      %v = affine.load %m[%i - 1, %j - 1] : memref<12x12xf32>
      affine.store %v, %m[%i, %j] : memref<12x12xf32>
    }
  }
  return
}

// Each row reads a later column of the previous row, which a tiled nest would not have written yet.
// CHECK-LABEL: @backwards
// CHECK-NOT: step
func.func @backwards(%m: memref<12x12xf32>) {
  affine.for %i = 1 to 9 {
    affine.for %j = 1 to 11 {
      %v = affine.load %m[%i - 1, %j + 1] : memref<12x12xf32>
      affine.store %v, %m[%i, %j] : memref<12x12xf32>
    }
  }
  return
}

// CHECK-LABEL: @may_alias
// CHECK-NOT: step
func.func @may_alias(%from: memref<12x12xf32>, %to: memref<12x12xf32>) {
  affine.for %i = 1 to 9 {
    affine.for %j = 1 to 11 {
      %v = affine.load %from[%j, %i] : memref<12x12xf32>
      affine.store %v, %to[%i, %j] : memref<12x12xf32>
    }
  }
  return
}
