// RUN: mlir-opt-22 %s --mlir-disable-threading --acc-if-clause-lowering
// SYMPTOM: crash, SIGSEGV in acc::ACCRegionUnwrapConversion
module {
  func.func @entry(%arg0: i1) {
    acc.serial if(%arg0) {
      acc.serial if(%arg0) {
        acc.yield
      }
      acc.yield
    }
    return
  }
}
