// RUN: mlir-opt-22 %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(tosa-to-linalg))'
// SYMPTOM: crash, SIGSEGV in ReduceConverter
module {
  func.func @entry(%arg0: tensor<1x1x1xi8>) {
    %0 = tosa.reduce_max %arg0 {axis = 0 : i32} : (tensor<1x1x1xi8>) -> tensor<?x1x1xi8>
    return
  }
}
