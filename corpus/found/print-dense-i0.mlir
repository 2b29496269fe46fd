// RUN: mlir-opt-22 %s --mlir-disable-threading
// SYMPTOM: crash, SIGSEGV in AsmPrinter::Impl::printDenseIntOrFPElementsAttr
"builtin.module"() ({
  "memref.global"() <{sym_name = "global3", type = memref<i0>, initial_value = dense<0> : tensor<i0>}> : () -> ()
}) : () -> ()
