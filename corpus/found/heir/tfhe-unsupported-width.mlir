// RUN: heir-opt %s --mlir-disable-threading --cggi-to-tfhe-rust
// SYMPTOM: crash, SIGTRAP in cggi-to-tfhe-rust
#constant_coefficient_encoding = #lwe.constant_coefficient_encoding<scaling_factor = -2147483648>
#key = #lwe.key<>
#ring_i32 = #polynomial.ring<coefficientType = i32>
#ring_i33 = #polynomial.ring<coefficientType = i33>
#ciphertext_space_ = #lwe.ciphertext_space<ring = #ring_i32, encryption_type = msb>
!ct_ = !lwe.lwe_ciphertext<plaintext_space = <ring = #ring_i33, encoding = #constant_coefficient_encoding>, ciphertext_space = #ciphertext_space_, key = #key>
module {
  func.func private @entry(!ct_)
}
