// RUN: mlir-opt-22 %s --mlir-disable-threading --convert-shard-to-mpi
// SYMPTOM: crash, SIGSEGV in ConvertNeighborsLinearIndicesOp
module {
  shard.grid @grid(shape = 1)
  func.func @entry(%arg0: index) {
    %down_linear_idx, %up_linear_idx = shard.neighbors_linear_indices on @grid[%arg0, %arg0] split_axes = [2] : index, index
    return
  }
}
