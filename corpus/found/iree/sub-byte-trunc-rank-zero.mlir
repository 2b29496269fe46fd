// RUN: iree-opt %s --mlir-disable-threading --iree-codegen-llvmcpu-lowering-pipeline
// SYMPTOM: crash, SIGSEGV in alignedConversionPrecondition
module {
  func.func @alone(%arg0: vector<f4E2M1FN>) -> vector<f4E2M1FN> {
    %0 = vector.fma %arg0, %arg0, %arg0 : vector<f4E2M1FN>
    return %0 : vector<f4E2M1FN>
  }
}
