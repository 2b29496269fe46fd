// RUN: heir-opt %s --mlir-disable-threading --canonicalize
// SYMPTOM: hang, canonicalize hangs in heir::mod_arith::AddAddConstant
module {
  func.func @entry() -> tensor<1x!mod_arith.int<8 : i64>> {
    %0 = "mod_arith.constant"() <{value = dense<1> : tensor<1xi64>}> : () -> tensor<1x!mod_arith.int<8 : i64>>
    %1 = "mod_arith.add"(%0, %0) : (tensor<1x!mod_arith.int<8 : i64>>, tensor<1x!mod_arith.int<8 : i64>>) -> tensor<1x!mod_arith.int<8 : i64>>
    %2 = "mod_arith.add"(%1, %0) : (tensor<1x!mod_arith.int<8 : i64>>, tensor<1x!mod_arith.int<8 : i64>>) -> tensor<1x!mod_arith.int<8 : i64>>
    return %2 : tensor<1x!mod_arith.int<8 : i64>>
  }
}
