// RUN: mlir-opt-22 %s --mlir-disable-threading
// SYMPTOM: crash, fatal error: SmallVector unable to grow. Requested capacity (4294967296) is larger than maximum... in tosa::getVariableType
"builtin.module"() ({
  "tosa.variable"() <{sym_name = "variable1", var_shape = dense<1> : tensor<4294967296xindex>, type = i32}> : () -> ()
  "func.func"() <{function_type = (tensor<*xi32>) -> (), sym_name = "entry"}> ({
  ^bb0(%arg0: tensor<*xi32>):
    "tosa.variable_write"(%arg0) <{name = "variable1"}> : (tensor<*xi32>) -> ()
  }) : () -> ()
}) : () -> ()
