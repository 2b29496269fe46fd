// RUN: mlir-opt-22 %s --mlir-disable-threading --arith-emulate-wide-int
// SYMPTOM: crash, arith-emulate-wide-int leaves IR that crashes the verifier or the printer
module {
  func.func @entry(%arg0: vector<i64>) {
    %0 = arith.sitofp %arg0 : vector<i64> to vector<f32>
    return
  }
}
