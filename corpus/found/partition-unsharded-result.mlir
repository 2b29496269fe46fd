// RUN: mlir-opt-22 %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(shard-partition))'
// SYMPTOM: crash, SIGSEGV in shard::shardShapedType
module {
  shard.grid @grid(shape = 1)
  func.func @entry(%arg0: tensor<?xi32>) {
    %sharding = shard.sharding @grid split_axes = [[], [1]] : !shard.sharding
    %sharding_annotated = shard.shard %arg0 to %sharding : tensor<?xi32>
    %0 = tosa.abs %sharding_annotated : (tensor<?xi32>) -> tensor<?xi32>
    return
  }
}
