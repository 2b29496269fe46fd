// RUN: heir-opt %s --mlir-disable-threading --extract-loop-body=min-loop-size=1
// SYMPTOM: crash, SIGSEGV in extract-loop-body
module {
  func.func @callee1(%arg0: i1) {
    affine.for %arg1 = 0 to 1 {
      scf.if %arg0 {
      }
    }
    return
  }
}
