// RUN: heir-opt %s --mlir-disable-threading --generate-param-bfv=plaintext-modulus=0
// SYMPTOM: crash, uncaught: std::length_error in generate-param-bfv
module {
}
