// RUN: iree-opt %s --mlir-disable-threading --iree-hal-inline-executables
// SYMPTOM: crash, SIGSEGV in iree_compiler::IREE::HAL::Inline::InlineExecutablesPass::runOnOperation
module {
  stream.executable public @__builtin_splat_i1 {
  }
  func.func @entry(%arg0: !stream.resource<external>, %arg1: index) {
    stream.cmd.dispatch @__builtin_splat_i1::@__builtin_splat_i1 {
      ro %arg0[%arg1 for %arg1] : !stream.resource<external>{%arg1},
      ro %arg0[%arg1 for %arg1] : !stream.resource<external>{%arg1}
    }
    return
  }
}
