// RUN: mlir-opt-22 %s --mlir-disable-threading --int-range-optimizations
// SYMPTOM: crash, SIGSEGV in dataflow::IntegerRangeAnalysis::visitNonControlFlowArguments
#map = affine_map<() -> (0, 0)>
module {
  func.func @entry() {
    affine.for %arg0 = 1 to min #map() {
    }
    return
  }
}
