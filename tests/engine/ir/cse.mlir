// RUN: zerostep opt %s --cse | FileCheck %s

// CHECK-LABEL: @by_dominance
// CHECK: %[[SUM:.*]] = arith.addi
// CHECK: arith.muli %[[SUM]], %[[SUM]]
// CHECK: arith.muli %[[SUM]], %[[SUM]]
// CHECK-NOT: arith.addi
func.func @by_dominance(%x: i32, %c: i1) -> i32 {
  %a = arith.addi %x, %x : i32
  cf.cond_br %c, ^left, ^right
^left:
  %b = arith.addi %x, %x : i32
  %l = arith.muli %a, %b : i32
  return %l : i32
^right:
  %r = arith.muli %a, %a : i32
  return %r : i32
}

// CHECK-LABEL: @loads
// CHECK: %[[BEFORE:.*]] = memref.load
// CHECK-NEXT: memref.store %[[BEFORE]]
// CHECK-NEXT: %[[AFTER:.*]] = memref.load
// CHECK-NEXT: return %[[BEFORE]], %[[AFTER]] :
func.func @loads(%m: memref<i32>, %alias: memref<i32>) -> (i32, i32) {
  %a = memref.load %m[] : memref<i32>
  %b = memref.load %m[] : memref<i32>
  memref.store %b, %alias[] : memref<i32>
  %c = memref.load %m[] : memref<i32>
  return %a, %c : i32, i32
}

// CHECK-LABEL: @not_equivalent
// CHECK: memref.alloc
// CHECK: memref.alloc
// CHECK: arith.constant 0.0
// CHECK: arith.constant -0.0
func.func @not_equivalent() -> (memref<f32>, memref<f32>, f32, f32) {
  %a = memref.alloc() : memref<f32>
  %b = memref.alloc() : memref<f32>
  %c = arith.constant 0.0 : f32
  %d = arith.constant -0.0 : f32
  return %a, %b, %c, %d : memref<f32>, memref<f32>, f32, f32
}
