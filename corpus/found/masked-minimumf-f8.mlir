// RUN: mlir-opt-22 %s --mlir-disable-threading --convert-vector-to-llvm
// SYMPTOM: crash, SIGSEGV in MaskedReductionOpConversion
module {
  func.func @entry(%arg0: vector<1xf8E5M2FNUZ>, %arg1: f8E5M2FNUZ, %arg2: vector<1xi1>) -> f8E5M2FNUZ {
    %0 = vector.mask %arg2 { vector.reduction <minimumf>, %arg0, %arg1 : vector<1xf8E5M2FNUZ> into f8E5M2FNUZ } : vector<1xi1> -> f8E5M2FNUZ
    return %0 : f8E5M2FNUZ
  }
}
