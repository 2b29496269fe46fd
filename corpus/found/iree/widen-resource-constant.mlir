// RUN: iree-opt %s --mlir-disable-threading --iree-codegen-llvmgpu-configuration-pipeline
// SYMPTOM: crash, ElementsAttr does not provide iteration facilities for type `llvm::APInt` in iree_compiler::ConstantOpTypeConversion
module {
  func.func @entry() -> tensor<1xi65> {
    %cst = arith.constant dense_resource<__elided__> : tensor<1xi65>
    return %cst : tensor<1xi65>
  }
}
