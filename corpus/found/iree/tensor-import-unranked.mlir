// RUN: iree-opt %s --mlir-disable-threading
// SYMPTOM: crash, SIGSEGV in iree_compiler::IREE::HAL::TensorImportOp::verify
module {
  "util.func"() <{function_type = (!hal.buffer_view) -> (), sym_name = "entry$async"}> ({
  ^bb0(%arg0: !hal.buffer_view):
    %1 = "hal.tensor.import"(%arg0) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>, target_encoding = tensor<*xi32>}> : (!hal.buffer_view) -> tensor<*xi32>
    "util.return"() : () -> ()
  }) : () -> ()
}
