// RUN: zerostep opt %s --inline | FileCheck %s
// RUN: zerostep opt %s --inline=default-pipeline= | FileCheck %s --check-prefix=PLAIN

// CHECK-NOT: @increment
func.func private @increment(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %sum = arith.addi %x, %one : i32
  return %sum : i32
}

// CHECK-LABEL: @folded_after_inlining
// CHECK-NEXT: arith.constant 7 : i32
// PLAIN-LABEL: @folded_after_inlining
// PLAIN: arith.addi
// PLAIN: arith.addi
func.func @folded_after_inlining() -> i32 {
  %five = arith.constant 5 : i32
  %six = call @increment(%five) : (i32) -> i32
  %seven = call @increment(%six) : (i32) -> i32
  return %seven : i32
}

func.func private @choose(%c: i1, %a: i32, %b: i32) -> i32 {
  cf.cond_br %c, ^first, ^second
^first:
  return %a : i32
^second:
  return %b : i32
}

// CHECK-LABEL: @several_blocks
// CHECK-NEXT: cf.cond_br
// CHECK-NOT: call
// CHECK: return
func.func @several_blocks(%c: i1, %a: i32, %b: i32) -> i32 {
  %chosen = call @choose(%c, %a, %b) : (i1, i32, i32) -> i32
  return %chosen : i32
}

// CHECK-LABEL: func.func @recursive
// CHECK-NEXT: call @recursive
func.func @recursive() {
  call @recursive() : () -> ()
  return
}

func.func private @clear(%m: memref<?xindex>, %n: index) {
  affine.store %n, %m[symbol(%n)] : memref<?xindex>
  return
}

// The induction variable of scf.for is not a valid affine symbol.
// CHECK-LABEL: @invalid_affine_symbol
// CHECK: scf.for
// CHECK-NEXT: call @clear
func.func @invalid_affine_symbol(%m: memref<?xindex>, %n: index) {
  scf.for %i = %n to %n step %n {
    func.call @clear(%m, %i) : (memref<?xindex>, index) -> ()
  }
  return
}
