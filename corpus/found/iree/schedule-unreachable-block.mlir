// RUN: iree-opt %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(iree-stream-schedule-execution))'
// SYMPTOM: crash, SIGSEGV in iree_compiler::IREE::Stream::sortBlocksInDominanceOrder
module {
  func.func @entry() {
    return
  ^bb1:  // no predecessors
    return
  }
}
