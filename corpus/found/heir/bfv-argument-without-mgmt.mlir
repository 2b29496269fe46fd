// RUN: heir-opt %s --mlir-disable-threading --generate-param-bfv
// SYMPTOM: crash, SIGSEGV in generate-param-bfv
#constant_coefficient_encoding = #lwe.constant_coefficient_encoding<scaling_factor = 1>
#key = #lwe.key<>
#ring_i32 = #polynomial.ring<coefficientType = i32>
#ring_i64 = #polynomial.ring<coefficientType = i64>
#ciphertext_space_ = #lwe.ciphertext_space<ring = #ring_i32, encryption_type = msb>
!ct_ = !lwe.lwe_ciphertext<plaintext_space = <ring = #ring_i64, encoding = #constant_coefficient_encoding>, ciphertext_space = #ciphertext_space_, key = #key>
module {
  func.func @entry(%ct: !ct_) {
    return
  }
}
