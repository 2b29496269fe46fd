// RUN: iree-opt %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(iree-preprocessing-make-single-dispatch-for-function))'
// SYMPTOM: crash, SIGSEGV in iree_compiler::Preprocessing::MakeSingleDispatchForFunctionPass::runOnOperation
module {
  func.func @entry(%arg0: i24) -> i24 {
    %0 = arith.addi %arg0, %arg0 : i24
    return %0 : i24
  }
}
