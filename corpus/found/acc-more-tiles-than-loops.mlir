// RUN: mlir-opt-22 %s --mlir-disable-threading --acc-loop-tiling
// SYMPTOM: crash, SIGSEGV in replaceAllUsesInRegionWith
module {
  func.func @entry(%arg0: index) {
    acc.loop tile({%arg0 : index, %arg0 : index}) control(%arg1 : index) = (%arg0 : index) to (%arg0 : index)  step (%arg0 : index) {
      acc.yield
    } attributes {auto_ = [#acc.device_type<none>]}
    return
  }
}
