// RUN: zerostep opt %s --affine-loop-unroll=unroll-factor=3 | FileCheck %s
// RUN: zerostep opt %s --affine-loop-unroll="unroll-factor=3 cleanup-unroll" | FileCheck %s --check-prefix=CLEANUP
// RUN: zerostep opt %s --affine-loop-unroll=unroll-factor=-1 | FileCheck %s --check-prefix=FULL
// RUN: zerostep opt %s --affine-loop-unroll="unroll-factor=-1 unroll-full-threshold=7" | FileCheck %s --check-prefix=SAME
// RUN: zerostep opt %s --affine-loop-unroll=unroll-factor=0 | FileCheck %s --check-prefix=SAME
// RUN: zerostep opt %s --affine-loop-unroll=unroll-factor=9223372036854775807 | FileCheck %s --check-prefix=SAME

// CHECK-LABEL: @eight_trips
// CHECK: %[[MAIN:.*]] = affine.for %[[I:.*]] = 1 to 13 step 6
// CHECK: affine.apply {{.*}}(%[[I]])
// CHECK: affine.apply {{.*}}(%[[I]])
// CHECK: affine.for %{{.*}} = 13 to 16 step 2 iter_args(%{{.*}} = %[[MAIN]])
// CLEANUP-LABEL: @eight_trips
// CLEANUP: affine.for
// CLEANUP-NOT: affine.for
// CLEANUP: arith.constant 13 : index
// CLEANUP: arith.constant 15 : index
// FULL-LABEL: @eight_trips
// FULL-NOT: affine.for
// FULL-COUNT-8: arith.addi
// FULL-NEXT: return
// SAME: affine.for %{{.*}} = 1 to 16 step 2
func.func @eight_trips(%x: index) -> index {
  %total = affine.for %i = 1 to 16 step 2 iter_args(%sum = %x) -> index {
    %next = arith.addi %sum, %i : index
    affine.yield %next : index
  }
  return %total : index
}

// FULL-LABEL: @too_many_trips
// FULL-NEXT: affine.for %{{.*}} = 0 to 9223372036854775807 {
func.func @too_many_trips() {
  affine.for %i = 0 to 9223372036854775807 {
    "other.use"(%i) : (index) -> ()
  }
  return
}
