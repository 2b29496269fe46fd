// RUN: zerostep opt %s --loop-invariant-code-motion | FileCheck %s

// CHECK-LABEL: @nest
// CHECK: arith.muli
// CHECK-NEXT: arith.divsi
// CHECK-NEXT: affine.for
// CHECK-NEXT: arith.index_cast
// CHECK-NEXT: scf.for
// CHECK-NEXT: arith.remsi
// CHECK-NEXT: memref.load
func.func @nest(%m: memref<i32>, %x: i32, %n: index) {
  %three = arith.constant 3 : i32
  affine.for %i = 0 to %n {
    scf.for %j = %i to %n step %n {
      %square = arith.muli %x, %x : i32
      %safe = arith.divsi %square, %three : i32
      %row = arith.index_cast %i : index to i32
      %may_trap = arith.remsi %safe, %row : i32
      %old = memref.load %m[] : memref<i32>
      %new = arith.addi %old, %may_trap : i32
      memref.store %new, %m[] : memref<i32>
    }
  }
  return
}
