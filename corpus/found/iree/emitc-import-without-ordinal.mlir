// RUN: iree-opt %s --mlir-disable-threading --iree-convert-vm-to-emitc
// SYMPTOM: crash, SIGSEGV in iree_compiler::CallOpConversion::matchAndRewrite
module {
  vm.module public @module {
    vm.import public @hal.devices.get()
    vm.func @alone() {
      %zero = vm.const.i32.zero
      vm.call @hal.devices.get() : () -> ()
      vm.return
    }
  }
}
