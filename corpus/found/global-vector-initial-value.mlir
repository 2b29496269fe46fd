// RUN: mlir-opt-22 %s --mlir-disable-threading
// SYMPTOM: crash, SIGSEGV in memref::GlobalOp::verify
module {
  "memref.global"() <{sym_name = "global2", type = memref<1xi1>, initial_value = dense<true> : vector<1xi1>}> : () -> ()
}
