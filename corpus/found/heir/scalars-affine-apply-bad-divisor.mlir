// RUN: heir-opt %s --mlir-disable-threading --convert-tensor-to-scalars
// SYMPTOM: crash, fatal error: op 'affine.apply' folder rollback of IR modifications requested in convert-tensor-to-scalars
#map = affine_map<() -> (0 mod -1)>
module {
  func.func @entry() {
    %0 = affine.apply #map()
    return
  }
}
