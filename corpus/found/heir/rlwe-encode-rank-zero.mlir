// RUN: heir-opt %s --mlir-disable-threading
// SYMPTOM: crash, uncaught: std::length_error
module {
  func.func @entry__encrypt__zero__0(%arg0: tensor<i32>) {
    %1 = "lwe.rlwe_encode"(%arg0) <{encoding = #lwe.constant_coefficient_encoding<scaling_factor = 1>, ring = #polynomial.ring<coefficientType = i64>}> : (tensor<i32>) -> !lwe.lwe_plaintext<plaintext_space = <ring = #polynomial.ring<coefficientType = i64>, encoding = #lwe.constant_coefficient_encoding<scaling_factor = 1>>>
    return
  }
}
