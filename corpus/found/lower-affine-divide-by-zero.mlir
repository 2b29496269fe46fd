// RUN: mlir-opt-22 %s --mlir-disable-threading --lower-affine
// SYMPTOM: crash, SIGSEGV in affine::expandAffineMap
#map = affine_map<() -> ((0 ceildiv 0) mod 2)>
module {
  func.func @entry() {
    %0 = affine.apply #map()
    return
  }
}
