func.func @arith(%c: i1, %a: i16, %x: f32, %v: vector<2xi16>, %mask: vector<2xi1>) {
  %0 = arith.constant {test.a} -128 : i8
  %1 = arith.constant dense<[[1.5, 0x7FC00001]]> : tensor<1x2xf32>
  %2 = arith.constant true
  %3 = arith.addi %a, %a overflow<nsw, nuw> : i16
  %4 = arith.divsi %a, %a exact : i16
  %shifted = arith.shrui %a, %a exact : i16
  %remainder = arith.remsi %a, %a : i16
  %xor = arith.xori %a, %a : i16
  %5 = arith.remui %v, %v : vector<2xi16>
  %6:2 = arith.addui_extended %v, %v : vector<2xi16>, vector<2xi1>
  %7:2 = arith.mulsi_extended %a, %a : i16
  %8 = arith.mulf %x, %x fastmath<nnan,ninf> : f32
  %9 = arith.negf %x : f32
  %10 = arith.extsi %a : i16 to i17
  %11 = arith.trunci %v overflow<nuw> : vector<2xi16> to vector<2xi1>
  %12 = arith.extf %x fastmath<none> : f32 to f64
  %13 = arith.truncf %x toward_zero fastmath<fast> : f32 to bf16
  %14 = arith.sitofp %a : i16 to f32
  %15 = arith.fptoui %x : f32 to i1
  %16 = arith.index_cast %a : i16 to index
  %17 = arith.bitcast %a : i16 to f16
  %18 = arith.cmpi "ule", %v, %v : vector<2xi16>
  %19 = arith.cmpf false, %x, %x fastmath<nsz> : f32
  %20 = arith.select %c, %v, %v : vector<2xi16>
  %21 = arith.select %mask, %v, %v : vector<2xi1>, vector<2xi16>
  return
}

func.func @index(%i: index) {
  %0 = index.constant -9223372036854775808
  %1 = index.bool.constant false
  %2 = index.ceildivs %i, %0
  %sum = index.add %i, %0
  %3 = index.cmp uge(%i, %2)
  %4 = index.castu %i : index to i3
  %5 = index.sizeof
  return
}

func.func @math(%a: i16, %x: f32) {
  %0 = math.roundeven %x fastmath<afn> : f32
  %1 = math.copysign %x, %0 : f32
  %2 = math.fma %x, %0, %1 : f32
  %3 = math.clampf %x to [%0, %1] : f32
  %4:2 = math.sincos %x : f32
  %5 = math.ctlz %a : i16
  %6 = math.ipowi %a, %5 : i16
  %7 = math.fpowi %x, %a : f32, i16
  %8 = math.isnan %x : f32
  return
}
