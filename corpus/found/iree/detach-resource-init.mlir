// RUN: iree-opt %s --mlir-disable-threading --iree-global-opt-detach-elementwise-from-named-ops
// SYMPTOM: crash, ElementsAttr does not provide iteration facilities for type `llvm::APInt` in iree_compiler::GlobalOptimization::DetachSplatConstantOutsOperands
#map = affine_map<() -> ()>
module {
  func.func @entry() -> tensor<i16> {
    %cst = arith.constant dense_resource<__elided__> : tensor<i16>
    %0 = linalg.generic {indexing_maps = [#map], iterator_types = []} outs(%cst : tensor<i16>) {
    ^bb0(%out: i16):
      linalg.yield %out : i16
    } -> tensor<i16>
    return %0 : tensor<i16>
  }
}
