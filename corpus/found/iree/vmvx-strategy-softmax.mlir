// RUN: iree-opt %s --mlir-disable-threading --iree-vmvx-select-lowering-strategy
// SYMPTOM: crash, SIGSEGV in iree_compiler::PartitionableLoopsInterface::getPartitionableLoops
module {
  func.func @entry(%arg0: tensor<1xf32>) {
    %0 = linalg.softmax dimension(0) ins(%arg0 : tensor<1xf32>) outs(%arg0 : tensor<1xf32>) -> tensor<1xf32>
    return
  }
}
