// RUN: mlir-opt-22 %s --mlir-disable-threading --pre-sparsification-rewrite
// SYMPTOM: crash, SIGSEGV in PrintRewriter
#sparse = #sparse_tensor.encoding<{ map = (d0, d1) -> (d0 : compressed(nonunique), d1 : singleton) }>
module {
  func.func @entry(%arg0: tensor<1x1xi8, #sparse>) {
    sparse_tensor.print %arg0 : tensor<1x1xi8, #sparse>
    return
  }
}
