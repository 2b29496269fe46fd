// RUN: mlir-opt-22 %s --mlir-disable-threading
// SYMPTOM: crash, SIGSEGV in shard::AllSliceOp::verifySymbolUses
"builtin.module"() ({
  "shard.grid"() <{sym_name = "grid", shape = array<i64: 1>}> : () -> ()
  "func.func"() <{function_type = (tensor<1xf32>) -> (), sym_name = "entry"}> ({
  ^bb0(%arg0: tensor<1xf32>):
    %1 = "shard.all_slice"(%arg0) <{grid = @grid, slice_axis = 65536 : index}> : (tensor<1xf32>) -> tensor<1xf32>
    "func.return"() : () -> ()
  }) : () -> ()
}) : () -> ()
