// RUN: iree-opt %s --mlir-disable-threading --iree-codegen-llvmcpu-lowering-pipeline
// SYMPTOM: crash, SIGSEGV in iree_compiler::IREE::Util::getTypeBitWidth
module {
  func.func @entry(%arg0: index) -> index {
    %alloca = memref.alloca() : memref<1xindex>
    %0 = memref.load %alloca[%arg0] : memref<1xindex>
    return %0 : index
  }
}
