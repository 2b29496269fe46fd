// RUN: mlir-opt-22 %s --mlir-disable-threading --convert-math-to-apfloat
// SYMPTOM: crash, SIGSEGV in FmaOpToAPFloatConversion
module {
  func.func @entry(%arg0: vector<1xf32>) {
    %0 = math.fma %arg0, %arg0, %arg0 : vector<1xf32>
    return
  }
}
