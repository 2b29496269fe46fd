// RUN: heir-opt %s --mlir-disable-threading --mod-arith-to-arith
// SYMPTOM: crash, SIGSEGV in heir::mod_arith::ConvertModSwitch
!Z9223372036854775808_i129 = !mod_arith.int<9223372036854775808 : i129>
!Z9223372036854775808_i65 = !mod_arith.int<9223372036854775808 : i65>
module {
  func.func @entry(%arg0: tensor<1x!Z9223372036854775808_i65>) {
    %0 = mod_arith.mod_switch %arg0 : tensor<1x!Z9223372036854775808_i65> to !Z9223372036854775808_i129
    return
  }
}
