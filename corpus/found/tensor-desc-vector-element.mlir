// RUN: mlir-opt-22 %s --mlir-disable-threading
// SYMPTOM: crash, SIGSEGV in xegpu::TensorDescType::verify
"builtin.module"() ({
  "func.func"() <{function_type = (!xegpu.tensor_desc<1xvector<i1>, #xegpu.block_tdesc_attr<boundary_check = false>>) -> (), sym_name = "alone"}> ({
  }) : () -> ()
}) : () -> ()
