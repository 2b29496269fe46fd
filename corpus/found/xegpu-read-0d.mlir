// RUN: mlir-opt-22 %s --mlir-disable-threading --convert-vector-to-xegpu
// SYMPTOM: crash, SIGSEGV in TransferReadLowering
module {
  func.func @alone(%arg0: index, %arg1: f32, %arg2: memref<1xf32>) -> vector<f32> {
    %0 = vector.transfer_read %arg2[%arg0], %arg1 : memref<1xf32>, vector<f32>
    return %0 : vector<f32>
  }
}
