// RUN: iree-opt %s --mlir-disable-threading --iree-flow-replicate-globals-per-affinity
// SYMPTOM: crash, SIGSEGV in iree_compiler::IREE::Stream::ValueProducerAffinityPVS::updateValue
module {
  "flow.executable"() <{sym_name = "alone_dispatch_0"}> ({
    "flow.executable.export"() <{function_ref = @alone_dispatch_0_pooling_nchw_max_2x1x7x2x2x1_i8xi8xi32, sym_name = "alone_dispatch_0_pooling_nchw_max_2x1x7x2x2x1_i8xi8xi32"}> ({
    }) : () -> ()
    "flow.executable_end"() : () -> ()
  }) : () -> ()
  func.func @alone(%arg0: i8) -> tensor<1xi32> {
    %1 = "flow.dispatch"(%arg0, %arg0) <{entry_points = [@alone_dispatch_0::@alone_dispatch_0_pooling_nchw_max_2x1x7x2x2x1_i8xi8xi32], operandSegmentSizes = array<i32: 0, 2, 0, 0>, tied_operands = [2 : index]}> : (i8, i8) -> tensor<1xi32>
    return %1 : tensor<1xi32>
  }
}
