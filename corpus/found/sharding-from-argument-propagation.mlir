// RUN: mlir-opt-22 %s --mlir-disable-threading '--pass-pipeline=builtin.module(func.func(sharding-propagation))'
// SYMPTOM: crash, SIGSEGV in shard::Sharding::Sharding
module {
  func.func @entry(%arg0: !shard.sharding) {
    %cst = arith.constant dense<0> : tensor<1xi32>
    %sharding_annotated = shard.shard %cst to %arg0 : tensor<1xi32>
    return
  }
}
