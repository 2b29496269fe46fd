// RUN: heir-opt %s --mlir-disable-threading --implement-trivial-encryption-as-addition
// SYMPTOM: crash, SIGSEGV in heir::lwe::TrivialEncryptionRewritePattern
#constant_coefficient_encoding = #lwe.constant_coefficient_encoding<scaling_factor = 1>
#key = #lwe.key<>
#ring_i1 = #polynomial.ring<coefficientType = i1>
#ring_tensor3C3Fxi643E = #polynomial.ring<coefficientType = tensor<?xi64>>
#ciphertext_space_ = #lwe.ciphertext_space<ring = #ring_tensor3C3Fxi643E, encryption_type = msb>
!ct_ = !lwe.lwe_ciphertext<plaintext_space = <ring = #ring_i1, encoding = #constant_coefficient_encoding>, ciphertext_space = #ciphertext_space_, key = #key>
!pt = !lwe.lwe_plaintext<plaintext_space = <ring = #ring_i1, encoding = #constant_coefficient_encoding>>
module {
  %pt = unrealized_conversion_cast to !pt
  %ct = lwe.trivial_encrypt %pt : !pt -> !ct_
}
