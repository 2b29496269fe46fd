// RUN: mlir-opt-22 %s --mlir-disable-threading --convert-amdgpu-to-rocdl
// SYMPTOM: crash, SIGFPE in AMDGPUDPPLowering
module {
  func.func @entry(%arg0: i0) {
    %0 = amdgpu.dpp %arg0 %arg0  row_shl(1 : i32) : i0
    return
  }
}
