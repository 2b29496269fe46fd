// RUN: heir-opt %s --mlir-disable-threading --cggi-to-jaxite
// SYMPTOM: crash, fatal error: pattern '(anonymous namespace)::FunctionOpInterfaceSignatureConversion' produced IR... in FunctionOpInterfaceSignatureConversion
module {
  func.func private @entry()
}
