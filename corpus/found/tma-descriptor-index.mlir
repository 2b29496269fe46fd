// RUN: mlir-opt-22 %s --mlir-disable-threading
// SYMPTOM: crash, SIGSEGV in verifyTmaDescriptorWithMemref
"builtin.module"() ({
  "gpu.module"() ({
    "gpu.func"() <{function_type = (!nvgpu.mbarrier.group<memorySpace = #gpu.address_space<workgroup>, num_barriers = 1>, index, !nvgpu.tensormap.descriptor<tensor = memref<1x1xindex, 3>, swizzle = none, l2promo = none, oob = zero, interleave = none>, memref<1x1xindex, 3>) -> ()}> ({
    ^bb0(%arg0: !nvgpu.mbarrier.group<memorySpace = #gpu.address_space<workgroup>, num_barriers = 1>, %arg1: index, %arg2: !nvgpu.tensormap.descriptor<tensor = memref<1x1xindex, 3>, swizzle = none, l2promo = none, oob = zero, interleave = none>, %arg3: memref<1x1xindex, 3>, %arg4: memref<1xf32>, %arg5: memref<1xf32>, %arg6: memref<1xf32>):
      "nvgpu.tma.async.load"(%arg3, %arg0, %arg2, %arg1) <{operandSegmentSizes = array<i32: 1, 1, 1, 1, 0, 0, 0>}> : (memref<1x1xindex, 3>, !nvgpu.mbarrier.group<memorySpace = #gpu.address_space<workgroup>, num_barriers = 1>, !nvgpu.tensormap.descriptor<tensor = memref<1x1xindex, 3>, swizzle = none, l2promo = none, oob = zero, interleave = none>, index) -> ()
    }) {sym_name = "kernel2"} : () -> ()
  }) {sym_name = "kernels1"} : () -> ()
}) : () -> ()
