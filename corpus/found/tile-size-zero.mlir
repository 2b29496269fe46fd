// RUN: mlir-opt-22 %s --mlir-disable-threading --affine-loop-tile=tile-sizes=0
// SYMPTOM: crash, SIGFPE in affine::tilePerfectlyNested
module {
  func.func @entry() {
    affine.for %arg0 = 0 to 0 {
    }
    return
  }
}
