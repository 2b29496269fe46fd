module @inner attributes {test.note = "kept"} {
  func.func nested @"odd name"(i8 {test.a}, f32) -> (i1 {test.b = 2 : i8}) attributes {no_inline}
}

func.func private @twice(%x: i32 {test.hot}) -> (i32, i32) {
  return %x, %x : i32, i32
}

func.func @calls(%x: i32) -> i64 {
  %pair:2 = call @twice(%x) {test.c} : (i32) -> (i32, i32)
  %f = constant @twice : (i32) -> (i32, i32)
  %a, %b = call_indirect %f(%pair#1) : (i32) -> (i32, i32)
  %wide = builtin.unrealized_conversion_cast %a, %b : i32, i32 to i64
  return %wide : i64
}

func.func @branches(%c: i1, %x: i8) -> i8 {
  cf.assert %c, "déjà \"vu\""
  cf.cond_br %c weights([3, 1]), ^pick(%x : i8), ^stop
^pick(%y: i8):
  cf.switch %y : i8, [default: ^stop, -3: ^done(%x : i8), 7: ^pick(%y : i8)]
^stop:
  ub.unreachable
^dead:
  %p = ub.poison : i8
  cf.br ^done(%p : i8)
^done(%z: i8):
  return %z : i8
}

func.func @loops(%c: i1, %n: index, %b: i8, %x: f32) {
  scf.for %i = %n to %n step %n {
  } {test.d}
  %sum = scf.for unsigned %i = %b to %b step %b iter_args(%s = %x) -> (f32) : i8 {
    %t = scf.if %c -> f32 {
      scf.yield %s : f32
    } else {
      scf.yield %x : f32
    }
    scf.yield %t : f32
  }
  scf.if %c {
  }
  %w = scf.while (%k = %b) : (i8) -> f32 {
    scf.condition(%c) %x : f32
  } do {
  ^body(%v: f32):
    scf.yield %b : i8
  } attributes {test.e}
  %e = scf.execute_region -> f32 no_inline {
    cf.br ^next
  ^next:
    scf.yield %x : f32
  }
  %s = scf.index_switch %n -> f32
  case -1 {
    scf.yield %x : f32
  }
  default {
    scf.yield %w : f32
  }
  return
}

func.func @parallel(%n: index, %x: f32, %t: tensor<8xf32>, %part: tensor<2xf32>) {
  scf.parallel (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) {
  }
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
    scf.reduce(%x : f32) {
    ^bb0(%a: f32, %b: f32):
      scf.reduce.return %a : f32
    }
  }
  scf.forall (%i, %j) in (3, %n) {
  }
  %u = scf.forall (%i) = (1) to (%n) step (2) shared_outs(%o = %t) -> tensor<8xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %o[%i] [2] [1] : tensor<2xf32> into tensor<8xf32>
    }
  }
  return
}

#window = affine_set<(i)[n] : (i - 1 >= 0, n - i == 0)>
func.func @affine(%n: index, %m: memref<?x8xf32>, %x: f32) {
  affine.for %i = -2 to %n step 3 {
    %sum = affine.for %j = max affine_map<(i) -> (i, 0)>(%i) to min affine_map<()[n] -> (n, 8)>()[%n] iter_args(%s = %x) -> f32 {
      %k = affine.apply affine_map<(j)[n] -> (j floordiv 2 - n)>(%j)[%n]
      %v = affine.load %m[%k + symbol(%n), %j mod 8] : memref<?x8xf32>
      affine.yield %v : f32
    }
    affine.if #window(%i)[%n] {
      affine.store %sum, %m[%i * -1, 0] : memref<?x8xf32>
    } else {
      %v = affine.vector_load %m[%i, 0] : memref<?x8xf32>, vector<4xf32>
      affine.vector_store %v, %m[%i, 4] : memref<?x8xf32>, vector<4xf32>
    }
  }
  %most = affine.parallel (%i, %j) = (0, max(1, symbol(%n))) to (min(%n, 9), 8) step (2, 1) reduce ("maximumf") -> f32 {
    affine.yield %x : f32
  }
  %low = affine.min affine_map<(a) -> (a, 4)>(%n)
  %high = affine.max affine_map<()[a] -> (a ceildiv 3, 4)>()[%n]
  %row, %column = affine.delinearize_index %low into (%n, 8) : index, index
  %any = affine.linearize_index [%row, %column] by (%n, 8) : index
  %flat = affine.linearize_index disjoint [%row, %column] by (8) : index
  return
}
