// -100 | 100 | 25 => 8
// 5 | 1 | 1 => 0
// 5 | 1 | 0 => undefined: step that is not positive
// 0 | 127 | 100 => unsupported: induction variable that overflows
// poison | 1 | 1 => undefined: poison loop bound
func.func @trips(%low: i8, %high: i8, %step: i8) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %0 = scf.for %i = %low to %high step %step iter_args(%n = %zero) -> i32 : i8 {
    %next = arith.addi %n, %one : i32
    scf.yield %next : i32
  }
  return %0 : i32
}

// 100 | 200 | 25 => -81
func.func @unsigned_loop(%low: i8, %high: i8, %step: i8) -> i8 {
  %0 = scf.for unsigned %i = %low to %high step %step iter_args(%last = %low) -> i8 : i8 {
    scf.yield %i : i8
  }
  return %0 : i8
}

// 12 | 18 => 6
func.func @gcd(%a: i32, %b: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %0:2 = scf.while (%x = %a, %y = %b) : (i32, i32) -> (i32, i32) {
    %more = arith.cmpi ne, %y, %zero : i32
    scf.condition(%more) %x, %y : i32, i32
  } do {
  ^bb0(%x: i32, %y: i32):
    %r = arith.remui %x, %y : i32
    scf.yield %y, %r : i32, i32
  }
  return %0#0 : i32
}

// 255 | 1 | 2 => 2 | 1
// 3 | 1 | 2 => 1 | 1
// 4 | 1 | 2 => out of fuel
// poison | 1 | 2 => undefined: poison condition
func.func @switch(%flag: i8, %a: i32, %b: i32) -> (i32, i32) {
  cf.switch %flag : i8, [default: ^end(%a, %a : i32, i32), -1: ^end(%b, %a : i32, i32), 4: ^spin]
^spin:
  cf.br ^spin
^end(%x: i32, %y: i32):
  return %x, %y : i32, i32
}

// 7 => 1
// 8 => unsupported: op async.runtime.num_worker_threads
func.func @unknown_op_counts_when_reached(%a: index) -> index {
  %0 = scf.index_switch %a -> index
  case 8 {
    %n = async.runtime.num_worker_threads : index
    scf.yield %n : index
  }
  default {
    %one = arith.constant 1 : index
    scf.yield %one : index
  }
  return %0 : index
}

// 5 => 120
// 1000 => unsupported: calls nested too deeply
func.func @factorial(%n: i32) -> i32 {
  %one = arith.constant 1 : i32
  %done = arith.cmpi sle, %n, %one : i32
  %0 = scf.if %done -> i32 {
    scf.yield %one : i32
  } else {
    %less = arith.subi %n, %one : i32
    %self = func.constant @factorial : (i32) -> i32
    %rest = func.call_indirect %self(%less) : (i32) -> i32
    %all = arith.muli %rest, %n : i32
    scf.yield %all : i32
  }
  return %0 : i32
}

// 4 => 10 | unknown
func.func @reduce(%n: index) -> (index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0:2 = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%n, %n) -> (index, index) {
    scf.reduce(%i, %i : index, index) {
    ^bb0(%a: index, %b: index):
      %sum = arith.addi %a, %b : index
      scf.reduce.return %sum : index
    }, {
    ^bb0(%a: index, %b: index):
      %difference = arith.subi %a, %b : index
      scf.reduce.return %difference : index
    }
  }
  return %0#0, %0#1 : index, index
}

// [1, 2, 3, 4] | 2 => [1, 2, 1, 2]
// [1, 2, 3, 4] | 0 => [1, 2, 3, 4]
// [1, 2, 3, 4] | 1 => undefined: data race
func.func @race(%m: memref<4xi32>, %distance: index) -> memref<4xi32> {
  affine.parallel (%i) = (0) to (2) {
    %v = affine.load %m[%i] : memref<4xi32>
    affine.store %v, %m[%i + symbol(%distance)] : memref<4xi32>
  }
  return %m : memref<4xi32>
}

// [1, 2, 3, 4] | 2 => [1, 2, 2, 3]
// [1, 2, 3, 4] | 1 => undefined: data race
func.func @forall(%t: tensor<4xi32>, %stride: index) -> tensor<4xi32> {
  %0 = scf.forall (%i) in (2) shared_outs(%out = %t) -> tensor<4xi32> {
    %at = arith.muli %i, %stride : index
    %part = tensor.extract_slice %t[%i] [2] [1] : tensor<4xi32> to tensor<2xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %out[%at] [2] [1] : tensor<2xi32> into tensor<4xi32>
    }
  }
  return %0 : tensor<4xi32>
}

// -7 => -3 | -2 | 2 | -14
// 4611686018427387904 => 1537228672809129301 | 1537228672809129302 | 1 | unknown
func.func @maps(%a: index) -> (index, index, index, index) {
  %0 = affine.apply affine_map<()[s] -> (s floordiv 3)>()[%a]
  %1 = affine.apply affine_map<()[s] -> (s ceildiv 3)>()[%a]
  %2 = affine.apply affine_map<()[s] -> (s mod 3)>()[%a]
  %3 = affine.min affine_map<()[s] -> (s * 2, 0)>()[%a]
  return %0, %1, %2, %3 : index, index, index, index
}

// 7 => 10
// 100 => 18
func.func @affine_bounds(%n: index) -> index {
  %zero = arith.constant 0 : index
  %0 = affine.for %i = max affine_map<()[s] -> (2, -s)>()[%n] to min affine_map<()[s] -> (s, 9)>()[%n] step 2 iter_args(%sum = %zero) -> index {
    %next = affine.if affine_set<(d) : (d - 3 >= 0)>(%i) -> index {
      %more = arith.addi %sum, %i : index
      affine.yield %more : index
    } else {
      affine.yield %sum : index
    }
    affine.yield %next : index
  }
  return %0 : index
}

// 4 => 6 | 0
// 0 => 0 | -1
func.func @affine_reductions(%n: index) -> (i32, i32) {
  %0:2 = affine.parallel (%i) = (0) to (symbol(%n)) reduce ("addi", "andi") -> (i32, i32) {
    %v = arith.index_cast %i : index to i32
    affine.yield %v, %v : i32, i32
  }
  return %0#0, %0#1 : i32, i32
}

// 23 | 4 => 1 | 2 | 3 | 23
// 23 | 0 => undefined: basis that is not positive
func.func @linearize(%a: index, %n: index) -> (index, index, index, index) {
  %0:3 = affine.delinearize_index %a into (3, %n) : index, index, index
  %1 = affine.linearize_index disjoint [%0#0, %0#1, %0#2] by (2, 3, %n) : index
  return %0#0, %0#1, %0#2, %1 : index, index, index, index
}

// [1, 2] | 0 => [1, 2]
// [1, 2] | 1 => unsupported: read of an element that another iteration writes
func.func @shared_read(%t: tensor<2xi32>, %flip: index) -> tensor<2xi32> {
  %0 = scf.forall (%i) in (2) shared_outs(%out = %t) -> tensor<2xi32> {
    %at = arith.xori %i, %flip : index
    %part = tensor.extract_slice %out[%at] [1] [1] : tensor<2xi32> to tensor<1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %out[%i] [1] [1] : tensor<1xi32> into tensor<2xi32>
    }
  }
  return %0 : tensor<2xi32>
}

// 1 | 2 | 4 => 6 | 6 | 6
// -1 | 2 | 4 => unknown | -2 | unknown
// 3 | 2 | 4 => unknown | 14 | unknown
// 1 | 4 | 4 => poison | poison | 8
// 1 | 0 | 0 => poison | poison | unknown
func.func @linearize_bounds(%i: index, %j: index, %n: index) -> (index, index, index) {
  %0 = affine.linearize_index disjoint [%i, %j] by (3, %n) : index
  %1 = affine.linearize_index disjoint [%i, %j] by (%n) : index
  %2 = affine.linearize_index [%i, %j] by (3, %n) : index
  return %0, %1, %2 : index, index, index
}
