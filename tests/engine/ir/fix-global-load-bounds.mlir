// RUN: zerostep opt %s --canonicalize | FileCheck %s
// RUN: not zerostep opt %s --canonicalize --revert global-load-bounds 2>&1 | FileCheck %s --check-prefix=REVERTED
// RUN: not zerostep opt %s --sccp --revert global-load-bounds 2>&1 | FileCheck %s --check-prefix=REVERTED

// REVERTED: runtime error: index -1 out of bounds for type 'element[3]'

memref.global "private" constant @sevens : memref<4x9xi16> = dense<7>
memref.global "private" constant @table : memref<2x3xi16> = dense<[[10, 11, 12], [20, 21, 22]]>
memref.global "private" @variable : memref<2xi16> = dense<7>

// CHECK-LABEL: @splat_at_any_index
// CHECK-NEXT: %[[SEVEN:.*]] = arith.constant 7 : i16
// CHECK-NEXT: return %[[SEVEN]] :
func.func @splat_at_any_index(%i: index, %j: index) -> i16 {
  %m = memref.get_global @sevens : memref<4x9xi16>
  %v = affine.load %m[%i, %j * 2] : memref<4x9xi16>
  return %v : i16
}

// CHECK-LABEL: @constant_indices
// CHECK-NEXT: %[[FOUND:.*]] = arith.constant 21 : i16
// CHECK-NEXT: memref.get_global
// CHECK-NEXT: affine.load %{{.*}}[1, -1]
// CHECK-NEXT: affine.load %{{.*}}[0, 3]
// CHECK-NEXT: affine.load %{{.*}}[0, %{{.*}}]
// CHECK-NEXT: return %[[FOUND]],
func.func @constant_indices(%i: index) -> (i16, i16, i16, i16) {
  %m = memref.get_global @table : memref<2x3xi16>
  %inside = affine.load %m[1, 1] : memref<2x3xi16>
  %before = affine.load %m[1, -1] : memref<2x3xi16>
  %after = affine.load %m[0, 3] : memref<2x3xi16>
  %unknown = affine.load %m[0, %i] : memref<2x3xi16>
  return %inside, %before, %after, %unknown : i16, i16, i16, i16
}

// CHECK-LABEL: @not_constant
// CHECK: affine.load
func.func @not_constant() -> i16 {
  %m = memref.get_global @variable : memref<2xi16>
  %v = affine.load %m[0] : memref<2xi16>
  return %v : i16
}
