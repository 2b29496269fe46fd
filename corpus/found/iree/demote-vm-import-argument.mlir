// RUN: iree-opt %s --mlir-disable-threading --iree-input-conversion-demote-i64-to-i32
// SYMPTOM: crash, SIGSEGV in iree_compiler::InputConversion::GenericTypeConversionPattern::matchAndRewrite
module {
  vm.module public @module {
    vm.import public @hal.allocator.allocate(i64)
  }
}
