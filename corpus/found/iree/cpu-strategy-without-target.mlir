// RUN: iree-opt %s --mlir-disable-threading --iree-llvmcpu-select-lowering-strategy
// SYMPTOM: crash, SIGSEGV in iree_compiler::TargetMLTransformInfo::getTargetMLTransformInfo
module {
  func.func @entry(%arg0: tensor<f32>) {
    %0 = linalg.copy ins(%arg0 : tensor<f32>) outs(%arg0 : tensor<f32>) -> tensor<f32>
    return
  }
}
