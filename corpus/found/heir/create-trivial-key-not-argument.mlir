// RUN: heir-opt %s --mlir-disable-threading --canonicalize
// SYMPTOM: crash, SIGSEGV in heir::tfhe_rust::HoistCreateTrivial
module {
  %0 = unrealized_conversion_cast to !tfhe_rust.server_key
  %1 = tfhe_rust.create_trivial %0 <valueAttr = 0 : i2> : (!tfhe_rust.server_key) -> !tfhe_rust.eui2
  %2 = tfhe_rust.scalar_left_shift %0, %1 <shiftAmount = 1> : (!tfhe_rust.server_key, !tfhe_rust.eui2) -> !tfhe_rust.eui2
}
