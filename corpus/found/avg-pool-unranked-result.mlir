// RUN: mlir-opt-22 %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(tosa-to-linalg-named))'
// SYMPTOM: crash, SIGSEGV in tosa::checkHasDynamicBatchDims
module {
  func.func @entry(%arg0: tensor<1x1x1x1xf16>, %arg1: tensor<1xf16>) {
    %0 = tosa.avg_pool2d %arg0, %arg1, %arg1 {acc_type = f16, kernel = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x1x1xf16>, tensor<1xf16>, tensor<1xf16>) -> tensor<*xf16>
    return
  }
}
