// RUN: mlir-opt-22 %s --mlir-disable-threading
// SYMPTOM: crash, SIGFPE in nvgpu::DeviceAsyncCopyOp::verify
module {
  "gpu.module"() ({
    "gpu.func"() <{function_type = (index, memref<1xi0, #gpu.address_space<workgroup>>, memref<1xi0>) -> ()}> ({
    ^bb0(%arg0: index, %arg1: memref<1xi0, #gpu.address_space<workgroup>>, %arg2: memref<1xi0>):
      %3 = "nvgpu.device_async_copy"(%arg1, %arg0, %arg2, %arg0) <{dstElements = 1 : index, operandSegmentSizes = array<i32: 1, 1, 1, 1, 0>}> : (memref<1xi0, #gpu.address_space<workgroup>>, index, memref<1xi0>, index) -> !nvgpu.device.async.token
      "gpu.return"() : () -> ()
    }) {sym_name = "kernel2"} : () -> ()
  }) {sym_name = "kernels1"} : () -> ()
}
