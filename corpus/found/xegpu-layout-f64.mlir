// RUN: mlir-opt-22 %s --mlir-disable-threading --xegpu-propagate-layout
// SYMPTOM: crash, SIGABRT in dataflow::AbstractSparseBackwardDataFlowAnalysis::visitOperation
module {
  func.func @entry(%arg0: vector<1xf64>, %arg1: !xegpu.tensor_desc<1xf64, #xegpu.block_tdesc_attr<boundary_check = false>>) {
    xegpu.store_nd %arg0, %arg1  : vector<1xf64>, !xegpu.tensor_desc<1xf64, #xegpu.block_tdesc_attr<boundary_check = false>>
    return
  }
}
