// RUN: zerostep opt %s --canonicalize | FileCheck %s
// RUN: zerostep opt %s --canonicalize --revert bool-splat-map | FileCheck %s --check-prefix=REVERTED

// CHECK-LABEL: @truncated
// CHECK-NEXT: arith.constant dense<true> : tensor<3xi1>
// REVERTED-LABEL: @truncated
// REVERTED-NEXT: arith.constant dense<[true, false, false]> : tensor<3xi1>
func.func @truncated() -> tensor<3xi1> {
  %odd = arith.constant dense<5> : tensor<3xi16>
  %bits = arith.trunci %odd : tensor<3xi16> to tensor<3xi1>
  return %bits : tensor<3xi1>
}

// CHECK-LABEL: @compared
// CHECK-NEXT: arith.constant dense<true> : vector<9xi1>
// REVERTED-LABEL: @compared
// REVERTED-NEXT: arith.constant dense<[true, false, false, false, false, false, false, false, false]>
func.func @compared() -> vector<9xi1> {
  %low = arith.constant dense<-2> : vector<9xi8>
  %high = arith.constant dense<2> : vector<9xi8>
  %bits = arith.cmpi slt, %low, %high : vector<9xi8>
  return %bits : vector<9xi1>
}

// A buffer whose first byte is 0xFF is not a splat if it has a second byte.
// CHECK-LABEL: @eight_of_nine
// CHECK-NEXT: arith.constant dense<[true, true, true, true, true, true, true, true, false]>
func.func @eight_of_nine() -> vector<9xi1> {
  %mixed = arith.constant dense<[1, 1, 1, 1, 1, 1, 1, 1, 2]> : vector<9xi8>
  %bits = arith.trunci %mixed : vector<9xi8> to vector<9xi1>
  return %bits : vector<9xi1>
}
