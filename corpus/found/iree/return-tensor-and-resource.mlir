// RUN: iree-opt %s --mlir-disable-threading --iree-stream-conversion
// SYMPTOM: crash, SIGSEGV in iree_compiler::IREE::Stream::GenericResourcePattern::matchAndRewrite
module {
  func.func @entry(%arg0: tensor<i7>, %arg1: !stream.resource<external>) -> (tensor<i7>, !stream.resource<external>) {
    return %arg0, %arg1 : tensor<i7>, !stream.resource<external>
  }
}
