// RUN: mlir-opt-22 %s --mlir-disable-threading --lower-sparse-foreach-to-scf
// SYMPTOM: crash, SIGSEGV in sparse_tensor::LoopEmitter::exitForLoop
#sparse = #sparse_tensor.encoding<{ map = (d0) -> (d0 : dense) }>
module {
  func.func @entry(%arg0: index, %arg1: tensor<?xf32, #sparse>) {
    %0 = sparse_tensor.foreach in %arg1 init(%arg0) : tensor<?xf32, #sparse>, index -> index do {
    ^bb0(%arg2: index, %arg3: f32, %arg4: index):
      sparse_tensor.yield %arg2 : index
    }
    return
  }
}
