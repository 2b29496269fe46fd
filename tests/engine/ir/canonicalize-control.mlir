// RUN: zerostep opt %s --canonicalize | FileCheck %s
// RUN: zerostep opt %s --canonicalize=region-simplify=disabled | FileCheck %s --check-prefix=BLOCKS
// RUN: zerostep opt %s --canonicalize=disable-patterns=remove_trivial_loop | FileCheck %s --check-prefix=LOOPS

// CHECK-LABEL: @constant_branch
// CHECK-SAME: (%[[A:.*]]: i32, %{{.*}}: i32)
// CHECK-NEXT: return %[[A]] :
// BLOCKS-LABEL: @constant_branch
// BLOCKS: cf.br
// BLOCKS: arith.muli
func.func @constant_branch(%a: i32, %b: i32) -> i32 {
  %yes = arith.constant true
  cf.cond_br %yes, ^exit(%a : i32), ^other
^other:
  %square = arith.muli %b, %b : i32
  cf.br ^exit(%square : i32)
^exit(%result: i32):
  return %result : i32
}

// CHECK-LABEL: @endless
// CHECK: ^[[SPIN:.*]]:
// CHECK-NEXT: cf.br ^[[SPIN]]
func.func @endless() {
  cf.br ^ping
^ping:
  cf.br ^pong
^pong:
  cf.br ^ping
}

// CHECK-LABEL: @one_trip
// CHECK-NEXT: %[[SUM:.*]] = arith.constant 12 : index
// CHECK-NEXT: return %[[SUM]]
// LOOPS-LABEL: @one_trip
// LOOPS: scf.for
func.func @one_trip() -> index {
  %five = arith.constant 5 : index
  %seven = arith.constant 7 : index
  %result = scf.for %i = %five to %seven step %five iter_args(%sum = %seven) -> index {
    %next = arith.addi %sum, %i : index
    scf.yield %next : index
  }
  return %result : index
}

// `upper - lower` overflows 64 bits, and the second iter_arg is loop-invariant.
// CHECK-LABEL: @overflowing_range
// CHECK-SAME: (%[[X:.*]]: index)
// CHECK: %[[LAST:[a-z0-9]+]] = scf.for
// CHECK: return %[[LAST]], %[[X]] :
func.func @overflowing_range(%x: index) -> (index, index) {
  %min = arith.constant -9223372036854775808 : index
  %max = arith.constant 9223372036854775807 : index
  %a, %b = scf.for %i = %min to %max step %max iter_args(%last = %x, %same = %x) -> (index, index) {
    scf.yield %i, %same : index, index
  }
  return %a, %b : index, index
}

// CHECK-LABEL: @composed_maps
// CHECK-SAME: (%[[M:.*]]: memref<?xf32>, %[[I:.*]]: index)
// CHECK-NEXT: affine.load %[[M]][%[[I]] + 5]
func.func @composed_maps(%m: memref<?xf32>, %i: index) -> f32 {
  %two = arith.constant 2 : index
  %j = affine.apply affine_map<(d0)[s0] -> (d0 + s0)>(%i)[%two]
  %value = affine.load %m[%j + 3] : memref<?xf32>
  return %value : f32
}

// CHECK-LABEL: @unknown_ops
// CHECK-SAME: (%[[X:.*]]: i32)
// CHECK-NEXT: "other.region"
// CHECK-NEXT: "other.use"(%[[X]])
func.func @unknown_ops(%x: i32) {
  %same = arith.ori %x, %x : i32
  %unused = "other.region"() ({
    "other.use"(%same) : (i32) -> ()
  }) : () -> i32
  return
}
