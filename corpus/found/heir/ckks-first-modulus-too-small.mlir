// RUN: heir-opt %s --mlir-disable-threading --generate-param-ckks=first-mod-bits=1
// SYMPTOM: crash, uncaught: lbcrypto::OpenFHEException in generate-param-ckks
module {
}
