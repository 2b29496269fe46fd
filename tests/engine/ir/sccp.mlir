// RUN: zerostep opt %s --sccp | FileCheck %s

// Only an optimistic analysis proves that the iter_arg is always 1.
// CHECK-LABEL: @cfg_cycle
// CHECK-NEXT: %[[ONE:.*]] = arith.constant 1 : i32
// CHECK: return %[[ONE]] :
func.func @cfg_cycle(%again: i1) -> i32 {
  %one = arith.constant 1 : i32
  cf.br ^loop(%one : i32)
^loop(%x: i32):
  %square = arith.muli %x, %x : i32
  cf.cond_br %again, ^loop(%square : i32), ^exit
^exit:
  return %square : i32
}

// CHECK-LABEL: @twice
// CHECK: %[[SIX:.*]] = arith.constant 6 : i32
// CHECK: return %[[SIX]] :
func.func private @twice(%x: i32) -> i32 {
  %sum = arith.addi %x, %x : i32
  return %sum : i32
}

// CHECK-LABEL: @public_function
// CHECK-NEXT: arith.addi
func.func @public_function(%x: i32) -> i32 {
  %sum = arith.addi %x, %x : i32
  return %sum : i32
}

// CHECK-LABEL: @through_calls
// CHECK-NEXT: %[[SIX:.*]] = arith.constant 6 : i32
// CHECK: call @twice
// CHECK: %[[UNKNOWN:.*]] = call @public_function
// CHECK: return %[[SIX]], %[[UNKNOWN]] :
func.func @through_calls() -> (i32, i32) {
  %three = arith.constant 3 : i32
  %a = call @twice(%three) : (i32) -> i32
  %b = call @public_function(%three) : (i32) -> i32
  return %a, %b : i32, i32
}

// The loop can have zero iterations, so its result can differ from the yielded value.
// CHECK-LABEL: @possibly_zero_trips
// CHECK: %[[RESULT:.*]] = scf.for
// CHECK: return %[[RESULT]] :
func.func @possibly_zero_trips(%n: index) -> index {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %result = scf.for %i = %zero to %n step %one iter_args(%x = %zero) -> index {
    scf.yield %one : index
  }
  return %result : index
}
