// RUN: mlir-opt-22 %s --mlir-disable-threading --sccp
// SYMPTOM: crash, fatal error: SmallVector unable to grow. Requested capacity (9223372036854775808) is larger than... in arith::ExtUIOp::fold
module {
  func.func @entry() {
    %0 = shape.const_shape [0, 1] : tensor<2xindex>
    %1 = shape.broadcast %0, %0 : tensor<2xindex>, tensor<2xindex> -> tensor<?xindex>
    %2 = arith.index_cast %1 : tensor<?xindex> to tensor<?xi32>
    %3 = arith.extui %2 : tensor<?xi32> to tensor<?xi128>
    return
  }
}
