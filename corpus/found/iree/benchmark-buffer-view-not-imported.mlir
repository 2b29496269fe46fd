// RUN: iree-opt %s --mlir-disable-threading --iree-flow-export-benchmark-funcs-pass
// SYMPTOM: crash, SIGSEGV in iree_compiler::IREE::Flow::ExportBenchmarkFuncsPass::runOnOperation
module {
  util.func public @entry$async(%arg0: !hal.buffer_view) {
    util.return
  }
}
