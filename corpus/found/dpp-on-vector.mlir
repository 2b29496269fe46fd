// RUN: mlir-opt-22 %s --mlir-disable-threading
// SYMPTOM: crash, SIGSEGV in amdgpu::DPPOp::verify
"builtin.module"() ({
  "func.func"() <{function_type = (vector<1xf32>) -> (), sym_name = "entry"}> ({
  ^bb0(%arg0: vector<1xf32>):
    %1 = "amdgpu.dpp"(%arg0, %arg0) <{kind = #amdgpu<dpp_perm row_shl>}> : (vector<1xf32>, vector<1xf32>) -> vector<1xf32>
  }) : () -> ()
}) : () -> ()
