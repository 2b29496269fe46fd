// RUN: mlir-opt-22 %s --mlir-disable-threading --convert-scf-to-cf
// SYMPTOM: wrong-result, wrong result from convert-scf-to-cf
// RIGHT: 1.0
// WRONG: 0.0
module {
  func.func @main() -> f32 {
    %cst = arith.constant 0.000000e+00 : f32
    %c1 = arith.constant 1 : index
    %cst_0 = arith.constant 1.000000e+00 : f32
    %0 = scf.index_switch %c1 -> f32 
    case 4294967297 {
      scf.yield %cst : f32
    }
    case 0 {
      scf.yield %cst : f32
    }
    default {
      scf.yield %cst_0 : f32
    }
    return %0 : f32
  }
}
