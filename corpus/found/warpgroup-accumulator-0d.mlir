// RUN: mlir-opt-22 %s --mlir-disable-threading
// SYMPTOM: crash, SIGSEGV in nvgpu::WarpgroupMmaInitAccumulatorOp::verify
"builtin.module"() ({
  "gpu.module"() ({
    "gpu.func"() <{function_type = () -> ()}> ({
    ^bb0(%arg0: memref<1xf16>, %arg1: memref<?xf16>):
      %2 = "nvgpu.warpgroup.mma.init.accumulator"() : () -> !nvgpu.warpgroup.accumulator<fragmented = vector<f32>>
    }) {sym_name = "kernel2"} : () -> ()
  }) {sym_name = "kernels1"} : () -> ()
}) : () -> ()
