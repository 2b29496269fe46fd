// RUN: mlir-opt-22 %s --mlir-disable-threading --int-range-optimizations
// SYMPTOM: crash, SIGFPE in intrange::inferAffineExpr
#map = affine_map<() -> (0 floordiv 0)>
module {
  func.func @entry() {
    %0 = affine.apply #map()
    return
  }
}
