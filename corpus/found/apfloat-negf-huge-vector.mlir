// RUN: mlir-opt-22 %s --mlir-disable-threading --convert-arith-to-apfloat
// SYMPTOM: crash, SIGSEGV in NegFOpToAPFloatConversion
module {
  func.func @entry(%arg0: vector<4294967296x4294967296xf32>) {
    %0 = arith.negf %arg0 : vector<4294967296x4294967296xf32>
    return
  }
}
