// RUN: iree-opt %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(iree-spirv-breakdown-large-vector))'
// SYMPTOM: hang, iree-spirv-breakdown-large-vector hangs in UnrollElementwisePattern
module {
  func.func @entry(%arg0: f16) -> vector<2x2xf16> {
    %0 = vector.from_elements %arg0, %arg0, %arg0, %arg0 : vector<2x2xf16>
    return %0 : vector<2x2xf16>
  }
}
