// RUN: heir-opt %s --mlir-disable-threading --convert-tensor-to-scalars
// SYMPTOM: crash, uncaught: std::length_error in AnyFunctionOpInterfaceSignatureConversion
module {
  func.func private @entry() -> (tensor<2xi1>, tensor<1xi1>)
}
