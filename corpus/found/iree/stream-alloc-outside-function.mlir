// RUN: iree-opt %s --mlir-disable-threading --iree-stream-transformation-pipeline
// SYMPTOM: hang, iree-stream-transformation-pipeline hangs in iree_compiler::IREE::Stream::ApplyStreamableOp
module {
  %c0 = arith.constant 0 : index
  %0 = stream.resource.alloc : !stream.resource<external>{%c0}
}
