// RUN: mlir-opt-22 %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(shard-partition))'
// SYMPTOM: crash, SIGSEGV in shard::partitionTriviallyShardableOperation
module {
  shard.grid @grid(shape = 1)
  func.func @entry(%arg0: tensor<i32>) -> tensor<i32> {
    %sharding = shard.sharding @grid split_axes = [[1]] : !shard.sharding
    %sharding_annotated = shard.shard %arg0 to %sharding : tensor<i32>
    %sharding_0 = shard.sharding @grid split_axes = [[0]] : !shard.sharding
    %sharding_annotated_1 = shard.shard %sharding_annotated to %sharding_0 : tensor<i32>
    return %sharding_annotated_1 : tensor<i32>
  }
}
