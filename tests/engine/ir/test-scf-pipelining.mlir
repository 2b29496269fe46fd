// RUN: zerostep opt %s --test-scf-pipelining=annotate | FileCheck %s
// RUN: zerostep opt %s --test-scf-pipelining=no-epilogue-peeling | FileCheck %s --check-prefix=PREDICATED

// CHECK-LABEL: @sum
// CHECK: %[[FIRST:.*]] = memref.load {{.*}}"prologue"
// CHECK: %[[SECOND:.*]] = memref.load {{.*}}"prologue"
// CHECK: %[[END:.*]] = arith.constant 12 : index
// CHECK: scf.for %{{.*}} to %[[END]] step %{{.*}} iter_args(%[[SUM:[a-z0-9]+]] = %{{[a-z0-9]+}}, %[[NEWER:[a-z0-9]+]] = %[[SECOND]], %[[OLDER:[a-z0-9]+]] = %[[FIRST]])
// CHECK-NEXT: %[[NEXT:.*]] = arith.addf %[[SUM]], %[[OLDER]] {{.*}}"kernel"
// CHECK: %[[LOADED:.*]] = memref.load {{.*}}"kernel"
// CHECK-NEXT: scf.yield %[[NEXT]], %[[LOADED]], %[[NEWER]] :
// CHECK: %[[ALMOST:.*]] = arith.addf {{.*}}"epilogue"
// CHECK-NEXT: %[[TOTAL:.*]] = arith.addf %[[ALMOST]], {{.*}}"epilogue"
// CHECK-NEXT: return %[[TOTAL]] :
// PREDICATED-LABEL: @sum
// PREDICATED: scf.for
// PREDICATED: scf.if
// PREDICATED-NEXT: memref.load
// PREDICATED-NOT: arith.addf
// PREDICATED: return
func.func @sum(%m: memref<?xf32>, %start: f32) -> f32 {
  %lower = arith.constant 0 : index
  %upper = arith.constant 17 : index
  %step = arith.constant 3 : index
  %total = scf.for %i = %lower to %upper step %step iter_args(%sum = %start) -> f32 {
    %x = memref.load %m[%i] {__test_pipelining_stage__ = 0, __test_pipelining_op_order__ = 1} : memref<?xf32>
    %next = arith.addf %sum, %x {__test_pipelining_stage__ = 2, __test_pipelining_op_order__ = 0} : f32
    scf.yield %next : f32
  } {__test_pipelining_loop__}
  return %total : f32
}

// CHECK-LABEL: @use_before_definition
// CHECK-NOT: prologue
// CHECK: } {__test_pipelining_loop__}
func.func @use_before_definition(%m: memref<?xf32>) {
  %one = arith.constant 1 : index
  %nine = arith.constant 9 : index
  scf.for %i = %one to %nine step %one {
    %x = memref.load %m[%i] {__test_pipelining_stage__ = 1, __test_pipelining_op_order__ = 0} : memref<?xf32>
    memref.store %x, %m[%i] {__test_pipelining_stage__ = 0, __test_pipelining_op_order__ = 1} : memref<?xf32>
  } {__test_pipelining_loop__}
  return
}

// CHECK-LABEL: @too_few_trips
// CHECK-NOT: prologue
// CHECK: } {__test_pipelining_loop__}
func.func @too_few_trips(%m: memref<?xf32>) {
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  scf.for %i = %one to %two step %one {
    %x = memref.load %m[%i] {__test_pipelining_stage__ = 0, __test_pipelining_op_order__ = 0} : memref<?xf32>
    memref.store %x, %m[%i] {__test_pipelining_stage__ = 1, __test_pipelining_op_order__ = 1} : memref<?xf32>
  } {__test_pipelining_loop__}
  return
}
