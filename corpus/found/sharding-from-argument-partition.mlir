// RUN: mlir-opt-22 %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(shard-partition))'
// SYMPTOM: crash, SIGSEGV in shard-partition
module {
  func.func @entry(%arg0: tensor<1xi32>, %arg1: !shard.sharding) {
    %sharding_annotated = shard.shard %arg0 to %arg1 : tensor<1xi32>
    return
  }
}
