// RUN: mlir-opt-22 %s --mlir-disable-threading
// SYMPTOM: crash, ElementsAttr does not provide iteration facilities for type `llvm::APInt`
"builtin.module"() ({
  "func.func"() <{function_type = (tensor<?x?x?x?xi8>) -> (), sym_name = "entry"}> ({
  ^bb0(%arg0: tensor<?x?x?x?xi8>):
    %1 = "arith.constant"() <{value = dense_resource<__elided__> : tensor<1xi8>}> : () -> tensor<1xi8>
    %2 = "tosa.avg_pool2d"(%arg0, %1, %1) <{kernel = array<i64: 1, 1>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, acc_type = i32}> : (tensor<?x?x?x?xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<?x?x?x?xi8>
    "func.return"() : () -> ()
  }) : () -> ()
}) : () -> ()
