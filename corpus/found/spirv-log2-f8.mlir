// RUN: mlir-opt-22 %s --mlir-disable-threading --convert-math-to-spirv
// SYMPTOM: crash, SIGSEGV in convert-math-to-spirv
module {
  func.func @entry(%arg0: f8E4M3FNUZ) {
    %0 = math.log2 %arg0 : f8E4M3FNUZ
    return
  }
}
