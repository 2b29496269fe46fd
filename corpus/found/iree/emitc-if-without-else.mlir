// RUN: iree-opt %s --mlir-disable-threading --iree-codegen-llvmcpu-lowering-pipeline
// SYMPTOM: crash, SIGSEGV in iree_compiler::GenericTypeConversionPattern::matchAndRewrite
module {
  func.func @entry(%arg0: i1, %arg1: i32) {
    emitc.if %arg0 {
      %0 = unary_plus %arg1 : (i32) -> i32
    }
    return
  }
}
