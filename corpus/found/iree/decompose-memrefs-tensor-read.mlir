// RUN: iree-opt %s --mlir-disable-threading --iree-codegen-decompose-memrefs
// SYMPTOM: crash, SIGSEGV in MemRefRewritePatternBase::matchAndRewrite
#map = affine_map<(d0, d1) -> (0)>
module {
  func.func @entry(%arg0: tensor<1x1xf32>, %arg1: index, %arg2: f32) -> vector<1xf32> {
    %0 = vector.transfer_read %arg0[%arg1, %arg1], %arg2 {in_bounds = [true], permutation_map = #map} : tensor<1x1xf32>, vector<1xf32>
    return %0 : vector<1xf32>
  }
}
