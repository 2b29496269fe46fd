// RUN: iree-opt %s --mlir-disable-threading --iree-util-fold-globals
// SYMPTOM: crash, SIGSEGV in iree_compiler::IREE::Flow::DispatchWorkgroupsOp::getOutputBlockArgument
module {
  func.func @entry(%arg0: index, %arg1: tensor<?xf32>) -> tensor<?xf32> {
    %2 = "flow.dispatch.workgroups"(%arg1, %arg0, %arg0) <{operandSegmentSizes = array<i32: 0, 1, 1, 1>, tied_operands = [-2 : index]}> ({
    ^bb0(%arg3: index, %arg4: i32, %arg5: index):
      "flow.return"() : () -> ()
    }, {
    }) : (tensor<?xf32>, index, index) -> tensor<?xf32>
    return %2 : tensor<?xf32>
  }
}
