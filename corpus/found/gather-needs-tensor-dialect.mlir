// RUN: mlir-opt-22 %s --mlir-disable-threading --xegpu-vector-linearize
// SYMPTOM: crash, SIGSEGV in Gather1DToConditionalLoads
module {
  func.func @entry(%arg0: index, %arg1: tensor<1x1xi32>, %arg2: vector<1xi1>, %arg3: vector<1xi32>) -> vector<1xi32> {
    %0 = vector.gather %arg1[%arg0, %arg0] [%arg3], %arg2, %arg3 : tensor<1x1xi32>, vector<1xi32>, vector<1xi1>, vector<1xi32> into vector<1xi32>
    return %0 : vector<1xi32>
  }
}
