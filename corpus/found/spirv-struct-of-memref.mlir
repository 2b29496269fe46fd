// RUN: mlir-opt-22 %s --mlir-disable-threading --spirv-update-vce
// SYMPTOM: crash, SIGSEGV in spirv-update-vce
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.6, [], []>, #spirv.resource_limits<>>} {
  spirv.module Logical GLSL450 {
    spirv.func @shader(%arg0: !spirv.ptr<!spirv.rtarray<!spirv.struct<(vector<1xi16>, memref<f32>)>>, Function>, %arg1: i16) -> !spirv.ptr<!spirv.struct<(vector<1xi16>, memref<f32>)>, Function> "Inline" {
      %0 = spirv.AccessChain %arg0[%arg1] : !spirv.ptr<!spirv.rtarray<!spirv.struct<(vector<1xi16>, memref<f32>)>>, Function>, i16 -> !spirv.ptr<!spirv.struct<(vector<1xi16>, memref<f32>)>, Function>
      spirv.ReturnValue %0 : !spirv.ptr<!spirv.struct<(vector<1xi16>, memref<f32>)>, Function>
    }
  }
}
