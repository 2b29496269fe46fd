// RUN: zerostep opt %s --lower-affine --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @loop
// CHECK: %[[END:.*]] = arith.minsi
// CHECK: scf.for %[[I:.*]] = %{{.*}} to %[[END]] step
// CHECK: arith.cmpi sge
// CHECK: scf.if
// CHECK: arith.floordivsi %[[I]]
// CHECK: memref.load
// CHECK: %[[REMAINDER:.*]] = arith.remsi %[[I]]
// CHECK: %[[AT:.*]] = arith.select %{{.*}}, %{{.*}}, %[[REMAINDER]]
// CHECK: memref.store %{{.*}}[%[[AT]]]
func.func @loop(%m: memref<8xf32>, %n: index) {
  affine.for %i = -4 to min affine_map<()[s0] -> (s0, 8)>()[%n] step 2 {
    affine.if affine_set<(d0) : (d0 - 2 >= 0)>(%i) {
      %v = affine.load %m[%i floordiv 3] : memref<8xf32>
      affine.store %v, %m[%i mod 5] : memref<8xf32>
    }
  }
  return
}

// CHECK-LABEL: @parallel
// CHECK: %[[ONE:.*]] = arith.constant 1 : i32
// CHECK: scf.parallel {{.*}} init (%[[ONE]])
// CHECK: scf.reduce
// CHECK: arith.muli
func.func @parallel(%x: i32) -> i32 {
  %product = affine.parallel (%i, %j) = (0, 0) to (2, 3) reduce ("muli") -> i32 {
    affine.yield %x : i32
  }
  return %product : i32
}

// -----

func.func @declined(%i: index) -> index {
  // expected-error @below {{has a mod by -2, which is not positive}}
  %j = affine.apply affine_map<(d0) -> (d0 mod -2)>(%i)
  return %j : index
}
