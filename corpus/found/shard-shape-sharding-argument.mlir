// RUN: mlir-opt-22 %s --mlir-disable-threading --convert-shard-to-mpi
// SYMPTOM: crash, SIGSEGV in ConvertShardShapeOp
module {
  func.func @entry(%arg0: !shard.sharding) {
    %shard_shape:2 = shard.shard_shape dims = [] sharding = %arg0 device = [] : index, index
    return
  }
}
