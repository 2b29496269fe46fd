// RUN: mlir-opt-22 %s --mlir-disable-threading --spirv-lower-abi-attrs
// SYMPTOM: crash, SIGSEGV in spirv::ScalarType::classof
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Kernel, Addresses], [SPV_KHR_storage_buffer_storage_class, SPV_KHR_8bit_storage, SPV_KHR_16bit_storage, SPV_KHR_cooperative_matrix]>, #spirv.resource_limits<>>} {
  spirv.module Logical Vulkan {
    spirv.func @shader(%arg0: !spirv.matrix<2 x vector<2xf32>> {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0)>}) "Inline" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 1, 1]>} {
      spirv.Return
    }
  }
}
