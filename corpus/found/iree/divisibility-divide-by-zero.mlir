// RUN: iree-opt %s --mlir-disable-threading --iree-codegen-block-dynamic-dimensions
// SYMPTOM: crash, SIGFPE in iree_compiler::IREE::Util::detail::InferIntDivisibilityOpInterfaceInterfaceTraits::FallbackModel::inferResultDivisibility
module {
  func.func @entry(%arg0: i32) -> i32 {
    %c0_i32 = arith.constant 0 : i32
    %0 = arith.divui %arg0, %c0_i32 : i32
    return %0 : i32
  }
}
