// RUN: iree-opt %s --mlir-disable-threading --iree-convert-vm-to-emitc
// SYMPTOM: crash, SIGFPE in iree_compiler::IREE::VM::RegisterBank::allocate
module {
  vm.module public @module {
    vm.func @entry(%arg0: i8) {
      vm.return
    }
  }
}
