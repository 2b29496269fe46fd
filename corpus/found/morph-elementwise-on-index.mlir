// RUN: mlir-opt-22 %s --mlir-disable-threading --linalg-morph-ops=named-to-category=true
// SYMPTOM: crash, SIGSEGV in NamedToElementwisePattern
module {
  func.func @entry(%arg0: tensor<1xindex>) -> tensor<1xindex> {
    %1 = "linalg.div_unsigned"(%arg0, %arg0, %arg0) <{operandSegmentSizes = array<i32: 2, 1>}> ({
    ^bb0(%arg2: index, %arg3: index, %arg4: index):
      %5 = arith.divui %arg2, %arg3 : index
      linalg.yield %5 : index
    }) : (tensor<1xindex>, tensor<1xindex>, tensor<1xindex>) -> tensor<1xindex>
    return %1 : tensor<1xindex>
  }
}
