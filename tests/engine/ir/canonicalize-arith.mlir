// RUN: zerostep opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @values_wrap_at_their_width
// CHECK-DAG: %[[SUM:.*]] = arith.constant -56 : i8
// CHECK-DAG: %[[QUOTIENT:.*]] = arith.constant 2 : i8
// CHECK-DAG: %[[FLOOR:.*]] = arith.constant -1 : i8
// CHECK: return %[[SUM]], %[[QUOTIENT]], %[[FLOOR]] :
func.func @values_wrap_at_their_width() -> (i8, i8, i8) {
  %hundred = arith.constant 100 : i8
  %sum = arith.addi %hundred, %hundred : i8
  %quotient = arith.divui %sum, %hundred : i8
  %floor = arith.floordivsi %sum, %hundred : i8
  return %sum, %quotient, %floor : i8, i8, i8
}

// CHECK-LABEL: @undefined_is_not_folded
// CHECK: arith.divsi
// CHECK: arith.remui
// CHECK: arith.shli
func.func @undefined_is_not_folded() -> (i64, i64, i64) {
  %min = arith.constant -9223372036854775808 : i64
  %minus_one = arith.constant -1 : i64
  %zero = arith.constant 0 : i64
  %a = arith.divsi %min, %minus_one : i64
  %b = arith.remui %min, %zero : i64
  %c = arith.shli %minus_one, %minus_one : i64
  return %a, %b, %c : i64, i64, i64
}

// CHECK-LABEL: @identities
// CHECK-SAME: (%[[X:.*]]: i32)
// CHECK-NEXT: %[[ZERO:.*]] = arith.constant 0 : i32
// CHECK-NEXT: return %[[X]], %[[ZERO]], %[[ZERO]] :
func.func @identities(%x: i32) -> (i32, i32, i32) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %a = arith.addi %zero, %x : i32
  %b = arith.muli %a, %one : i32
  %c = arith.xori %b, %x : i32
  %d = arith.andi %x, %zero : i32
  return %b, %c, %d : i32, i32, i32
}

// Adding 0.0 changes -0.0 to 0.0, so it is not folded. Each sum is rounded to f16, which cannot represent 2049.
// CHECK-LABEL: @floats
// CHECK: %[[SUM:.*]] = arith.constant 2.048000e+03 : f16
// CHECK: %[[KEPT:.*]] = arith.addf
// CHECK: return %[[SUM]], %[[KEPT]] :
func.func @floats(%x: f16) -> (f16, f16) {
  %large = arith.constant 2048.0 : f16
  %one = arith.constant 1.0 : f16
  %zero = arith.constant 0.0 : f16
  %a = arith.addf %large, %one : f16
  %b = arith.addf %a, %one : f16
  %c = arith.addf %x, %zero : f16
  return %b, %c : f16, f16
}

// CHECK-LABEL: @dense
// CHECK-DAG: arith.constant dense<[4, -126, 2]> : vector<3xi8>
// CHECK-DAG: arith.constant dense<[true, false, false]> : vector<3xi1>
func.func @dense() -> (vector<3xi8>, vector<3xi1>) {
  %a = arith.constant dense<[1, 127, -1]> : vector<3xi8>
  %b = arith.constant dense<3> : vector<3xi8>
  %sum = arith.addi %a, %b : vector<3xi8>
  %below = arith.cmpi ult, %a, %b : vector<3xi8>
  return %sum, %below : vector<3xi8>, vector<3xi1>
}

// CHECK-LABEL: @index_and_math
// CHECK-DAG: arith.constant 61 : index
// CHECK-DAG: arith.constant -0.000000e+00 : f32
func.func @index_and_math() -> (index, f32) {
  %two = index.constant 2
  %four = index.mul %two, %two
  %zeros = math.ctlz %four : index
  %small = arith.constant -0.5 : f32
  %up = math.ceil %small : f32
  return %zeros, %up : index, f32
}

// CHECK-LABEL: @zero_width
// CHECK: arith.addi
func.func @zero_width() -> i0 {
  %a = arith.constant 0 : i0
  %b = arith.addi %a, %a : i0
  return %b : i0
}
