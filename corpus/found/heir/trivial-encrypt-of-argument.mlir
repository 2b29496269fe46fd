// RUN: heir-opt %s --mlir-disable-threading --cggi-to-tfhe-rust
// SYMPTOM: crash, SIGSEGV in heir::ConvertTrivialEncryptOp
#constant_coefficient_encoding = #lwe.constant_coefficient_encoding<scaling_factor = 1>
#key = #lwe.key<>
#ring_bf16 = #polynomial.ring<coefficientType = bf16>
#ring_i64 = #polynomial.ring<coefficientType = i64>
#ciphertext_space_ = #lwe.ciphertext_space<ring = #ring_bf16, encryption_type = msb>
!ct_ = !lwe.lwe_ciphertext<plaintext_space = <ring = #ring_i64, encoding = #constant_coefficient_encoding>, ciphertext_space = #ciphertext_space_, key = #key>
!pt = !lwe.lwe_plaintext<plaintext_space = <ring = #ring_i64, encoding = #constant_coefficient_encoding>>
module {
  func.func @alone(%pt: !pt) {
    %ct = lwe.trivial_encrypt %pt : !pt -> !ct_
    return
  }
}
