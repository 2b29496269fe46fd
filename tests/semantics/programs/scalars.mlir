// 127 | 1 => -128 | poison | -128
// -1 | 1 => 0 | 0 | poison
// poison | 0 => poison | poison | poison
func.func @add_flags(%a: i8, %b: i8) -> (i8, i8, i8) {
  %0 = arith.addi %a, %b : i8
  %1 = arith.addi %a, %b overflow<nsw> : i8
  %2 = arith.addi %a, %b overflow<nuw> : i8
  return %0, %1, %2 : i8, i8, i8
}

// -7 | 2 => -3 | -3 | -4 | -1
// 7 | -2 => -3 | -3 | -4 | 1
// -128 | 3 => -42 | -42 | -43 | -2
// 1 | 0 => undefined: division by zero
// -128 | -1 => undefined: signed division overflow
// 1 | poison => undefined: poison divisor
func.func @signed_division(%a: i8, %b: i8) -> (i8, i8, i8, i8) {
  %0 = arith.divsi %a, %b : i8
  %1 = arith.ceildivsi %a, %b : i8
  %2 = arith.floordivsi %a, %b : i8
  %3 = arith.remsi %a, %b : i8
  return %0, %1, %2, %3 : i8, i8, i8, i8
}

// -128 | -1 => unsupported: division that may overflow
func.func @remainder_overflow(%a: i8, %b: i8) -> i8 {
  %0 = arith.remsi %a, %b : i8
  return %0 : i8
}

// 255 | 2 => 127 | -128 | 1 | poison | -1
// 254 | 2 => 127 | 127 | 0 | 127 | -2
func.func @unsigned(%a: i8, %b: i8) -> (i8, i8, i8, i8, i8) {
  %0 = arith.divui %a, %b : i8
  %1 = arith.ceildivui %a, %b : i8
  %2 = arith.remui %a, %b : i8
  %3 = arith.divui %a, %b exact : i8
  %4 = arith.maxui %a, %b : i8
  return %0, %1, %2, %3, %4 : i8, i8, i8, i8, i8
}

// -3 | 1 => -6 | -2 | 126 | -6
// 64 | 1 => -128 | 32 | 32 | poison
// 1 | 8 => poison | poison | poison | poison
// 1 | -1 => poison | poison | poison | poison
func.func @shifts(%a: i8, %b: i8) -> (i8, i8, i8, i8) {
  %0 = arith.shli %a, %b : i8
  %1 = arith.shrsi %a, %b : i8
  %2 = arith.shrui %a, %b : i8
  %3 = arith.shli %a, %b overflow<nsw> : i8
  return %0, %1, %2, %3 : i8, i8, i8, i8
}

// true | false => 1 | 0 | -1 | 1 | 1
func.func @true_is_minus_one(%a: i1, %b: i1) -> (i1, i1, i8, i8, i1) {
  %0 = arith.cmpi slt, %a, %b : i1
  %1 = arith.cmpi ult, %a, %b : i1
  %2 = arith.extsi %a : i1 to i8
  %3 = arith.extui %a : i1 to i8
  %4 = arith.minsi %a, %b : i1
  return %0, %1, %2, %3, %4 : i1, i1, i8, i8, i1
}

// -1 | 2 => -2 | -1 | 1 | 1 | 1
func.func @extended(%a: i100, %b: i100) -> (i100, i100, i100, i100, i1) {
  %0, %1 = arith.mulsi_extended %a, %b : i100
  %2, %3 = arith.mului_extended %a, %b : i100
  %4, %5 = arith.addui_extended %a, %b : i100, i1
  return %0, %1, %3, %4, %5 : i100, i100, i100, i100, i1
}

// true | 1 | poison => 1
// poison | 1 | 1 => poison
func.func @select(%c: i1, %a: i8, %b: i8) -> i8 {
  %0 = arith.select %c, %a, %b : i8
  return %0 : i8
}

// -8 | 3 => -2 | 1 | 248 | 64
func.func @index(%n: i8, %b: index) -> (index, i1, index, index) {
  %a = index.casts %n : i8 to index
  %0 = index.ceildivs %a, %b
  %1 = index.cmp ugt(%a, %b)
  %2 = index.castu %n : i8 to index
  %3 = index.sizeof
  return %0, %1, %2, %3 : index, i1, index, index
}

// 1.00390625 => 1.004 | 1.0 | 1.0039062
// 1.01171875 => 1.012 | 1.016 | 1.0117188
// 65520 => inf | 65500.0 | 65520.0
// -1e-60 => -0.0 | -0.0 | -0.0
func.func @narrowing(%a: f64) -> (f16, bf16, f32) {
  %2 = arith.truncf %a : f64 to f32
  %0 = arith.truncf %2 : f32 to f16
  %1 = arith.truncf %2 : f32 to bf16
  return %0, %1, %2 : f16, bf16, f32
}

// 1e10 => 65500.0 | inf
// -1.0001 => -1.0 | -1.0
// 1.0001 => 1.0 | 1.001
func.func @rounding_modes(%a: f32) -> (f16, f16) {
  %0 = arith.truncf %a toward_zero : f32 to f16
  %1 = arith.truncf %a upward : f32 to f16
  return %0, %1 : f16, f16
}

// 1152921573326323713 => 1.1529216e+18
func.func @integer_is_rounded_once(%a: i64) -> f32 {
  %0 = arith.sitofp %a : i64 to f32
  return %0 : f32
}

// -0.9 => 0 | 0
// 200.5 => poison | -56
// nan => poison | poison
func.func @to_integer(%a: f32) -> (i8, i8) {
  %0 = arith.fptosi %a : f32 to i8
  %1 = arith.fptoui %a : f32 to i8
  return %0, %1 : i8, i8
}

// 1 | -0.0 => -inf | nan | 1.0 | 1.0 | -0.0
// nan | 2 => nan | nan | nan | 2.0 | poison
// -7.5 | 2 => -3.75 | -1.5 | 2.0 | 2.0 | -15.0
func.func @float_edges(%a: f32, %b: f32) -> (f32, f32, f32, f32, f32) {
  %0 = arith.divf %a, %b : f32
  %1 = arith.remf %a, %b : f32
  %2 = arith.maximumf %a, %b : f32
  %3 = arith.maxnumf %a, %b : f32
  %4 = arith.mulf %a, %b fastmath<nnan> : f32
  return %0, %1, %2, %3, %4 : f32, f32, f32, f32, f32
}

// -0.0 | 0.0 => -2147483648 | unknown | 0
// nan | 1 => unknown | 1065353216 | unknown
func.func @open_bits(%a: f32, %b: f32) -> (i32, i32, i32) {
  %either = arith.maxnumf %a, %b : f32
  %positive = arith.maximumf %a, %b : f32
  %0 = arith.bitcast %a : f32 to i32
  %1 = arith.bitcast %either : f32 to i32
  %2 = arith.bitcast %positive : f32 to i32
  return %0, %1, %2 : i32, i32, i32
}

// -0.5 => -1.0 | -0.0 | -0.0 | -1.0 | -0.0
// 2.5 => 3.0 | 2.0 | 3.0 | 2.0 | 2.0
// 0.49999999999999994 => 0.0 | 0.0 | 1.0 | 0.0 | 0.0
func.func @to_whole(%a: f64) -> (f64, f64, f64, f64, f64) {
  %0 = math.round %a : f64
  %1 = math.roundeven %a : f64
  %2 = math.ceil %a : f64
  %3 = math.floor %a : f64
  %4 = math.trunc %a : f64
  return %0, %1, %2, %3, %4 : f64, f64, f64, f64, f64
}

// 0.1 | 10 | -1 => 5.551115123125783e-17
func.func @fma(%a: f64, %b: f64, %c: f64) -> f64 {
  %0 = math.fma %a, %b, %c : f64
  return %0 : f64
}

// -0.0 => -inf | -0.0 | -inf | 1.0
// -inf => nan | -inf | nan | 0.0
func.func @poles(%a: f32) -> (f32, f32, f32, f32) {
  %0 = math.log %a : f32
  %1 = math.sinh %a : f32
  %2 = math.rsqrt %a : f32
  %3 = math.exp %a : f32
  return %0, %1, %2, %3 : f32, f32, f32, f32
}

// 3 => 8.0 | unknown | unknown
// 2.5 => 5.656854 | 5.0 | 1
func.func @decisions_on_an_approximation(%a: f32) -> (f32, f32, i1) {
  %eight = arith.constant 8.0 : f32
  %0 = math.exp2 %a : f32
  %whole = math.floor %0 : f32
  %n = arith.fptosi %whole : f32 to i32
  %1 = arith.sitofp %n : i32 to f32
  %2 = arith.cmpf olt, %0, %eight : f32
  return %0, %1, %2 : f32, f32, i1
}

// 0 => 8 | 8 | 0 | 0 | 0
// -128 => 0 | 7 | 1 | -128 | 0
// 7 => 5 | 0 | 3 | 7 | 87
func.func @counts(%a: i8) -> (i8, i8, i8, i8, i8) {
  %three = arith.constant 3 : i8
  %0 = math.ctlz %a : i8
  %1 = math.cttz %a : i8
  %2 = math.ctpop %a : i8
  %3 = math.absi %a : i8
  %4 = math.ipowi %a, %three : i8
  return %0, %1, %2, %3, %4 : i8, i8, i8, i8, i8
}

// 0 | 0 => unknown
// -0.0 | 1 => -0.0
// poison | 1 => poison
func.func @atan2(%y: f32, %x: f32) -> f32 {
  %0 = math.atan2 %y, %x : f32
  return %0 : f32
}
