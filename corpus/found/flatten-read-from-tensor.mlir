// RUN: mlir-opt-22 %s --mlir-disable-threading --flatten-memref
// SYMPTOM: crash, SIGSEGV in MemRefRewritePattern
"builtin.module"() ({
  "func.func"() <{function_type = (i4, index) -> vector<1xi4>, sym_name = "entry"}> ({
  ^bb0(%arg0: i4, %arg1: index):
    %2 = "arith.constant"() <{value = dense<0> : tensor<1x1x1xi4>}> : () -> tensor<1x1x1xi4>
    %3 = "vector.transfer_read"(%2, %arg1, %arg1, %arg1, %arg0) <{in_bounds = [true], operandSegmentSizes = array<i32: 1, 3, 1, 0>, permutation_map = affine_map<(d0, d1, d2) -> (d2)>}> : (tensor<1x1x1xi4>, index, index, index, i4) -> vector<1xi4>
    "func.return"(%3) : (vector<1xi4>) -> ()
  }) : () -> ()
}) : () -> ()
