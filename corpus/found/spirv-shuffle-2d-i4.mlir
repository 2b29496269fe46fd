// RUN: mlir-opt-22 %s --mlir-disable-threading --convert-vector-to-spirv
// SYMPTOM: crash, SIGSEGV in spirv::SPIRVType::classof
module {
  func.func @entry(%arg0: vector<1x1xi4>) {
    %0 = vector.shuffle %arg0, %arg0 [0, 0, 1] : vector<1x1xi4>, vector<1x1xi4>
    return
  }
}
