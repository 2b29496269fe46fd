// RUN: iree-opt %s --mlir-disable-threading --iree-stream-transformation-pipeline=initialization-mode=async
// SYMPTOM: crash, SIGSEGV in iree_compiler::Explorer::getTraversalAction
module {
  func.func @entry(%arg0: tensor<1x1xi32>) -> tensor<1x1xi32> {
    %1 = "scf.forall"(%arg0) <{staticLowerBound = array<i64: 1, 0>, staticUpperBound = array<i64: 4, 2>, staticStep = array<i64: 1, 1>, operandSegmentSizes = array<i32: 0, 0, 0, 1>}> ({
    ^bb0(%arg2: index, %arg3: index, %arg4: tensor<1x1xi32>):
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %arg0 into %arg4[%arg2, %arg3] [1, 1] [1, 1] : tensor<1x1xi32> into tensor<1x1xi32>
      }
    }) : (tensor<1x1xi32>) -> tensor<1x1xi32>
    return %1 : tensor<1x1xi32>
  }
}
