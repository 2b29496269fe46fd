// RUN: mlir-opt-22 %s --mlir-disable-threading
// SYMPTOM: crash, fatal error: SmallVector unable to grow. Requested capacity (4294967296) is larger than maximum... in tensor::FromElementsOp::verifyInvariantsImpl
module {
  func.func @entry() {
    %0 = "tensor.from_elements"() : () -> tensor<4294967296xf32>
    return
  }
}
