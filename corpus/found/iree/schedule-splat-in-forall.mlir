// RUN: iree-opt %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(iree-stream-schedule-execution))'
// SYMPTOM: crash, SIGSEGV in sortTopologically
module {
  func.func @entry(%arg0: f32, %arg1: index, %arg2: tensor<1xf32>) {
    %0 = scf.forall (%arg3) in (1) shared_outs(%arg4 = %arg2) -> (tensor<1xf32>) {
      %1 = flow.tensor.splat %arg0 : tensor<1xf32>
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %1 into %arg4[%arg1] [1] [1] : tensor<1xf32> into tensor<1xf32>
      }
    }
    return
  }
}
