// RUN: mlir-opt-22 %s --mlir-disable-threading
// SYMPTOM: crash, SIGSEGV in nvgpu::MmaSyncOp::verify
module {
  "gpu.module"() ({
    "gpu.func"() <{function_type = (vector<1xf32>) -> ()}> ({
    ^bb0(%arg0: vector<1xf32>):
      %1 = "nvgpu.mma.sync"(%arg0, %arg0, %arg0) <{mmaShape = []}> : (vector<1xf32>, vector<1xf32>, vector<1xf32>) -> vector<1xf32>
      "gpu.return"() : () -> ()
    }) {sym_name = "kernel2"} : () -> ()
  }) {sym_name = "kernels1"} : () -> ()
}
