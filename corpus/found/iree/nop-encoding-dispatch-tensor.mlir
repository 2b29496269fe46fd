// RUN: iree-opt %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(iree-codegen-materialize-encoding-into-nop))'
// SYMPTOM: crash, SIGSEGV in iree_compiler::IREE::Encoding::LayoutMaterializerAttr::convertType
module {
  func.func @alone(%arg0: !iree_tensor_ext.dispatch.tensor<readonly:tensor<1x1x1x1xi16>>) {
    %0 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [0, 0, 0, 0], sizes = [1, 1, 1, 1], strides = [1, 1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<1x1x1x1xi16>> -> tensor<1xi16>
    return
  }
}
