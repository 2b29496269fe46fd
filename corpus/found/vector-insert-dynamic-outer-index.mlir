// RUN: mlir-opt-22 %s --mlir-disable-threading --convert-vector-to-llvm
// SYMPTOM: crash, SIGSEGV in vector::getAsIntegers
module {
  func.func @entry(%arg0: vector<1x1xf32>, %arg1: index, %arg2: vector<1xf32>) -> vector<1x1xf32> {
    %0 = vector.insert %arg2, %arg0 [%arg1] : vector<1xf32> into vector<1x1xf32>
    return %0 : vector<1x1xf32>
  }
}
