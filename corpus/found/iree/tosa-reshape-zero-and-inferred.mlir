// RUN: iree-opt %s --mlir-disable-threading --canonicalize
// SYMPTOM: crash, canonicalize leaves IR that crashes the verifier or the printer
module {
  func.func @entry(%arg0: tensor<1xf32>) -> tensor<?x?xf32> {
    %0 = tosa.const_shape  values(dense<1> : tensor<2xindex>) : () -> !tosa.shape<2>
    %1 = tosa.reshape %arg0, %0 : (tensor<1xf32>, !tosa.shape<2>) -> tensor<?x?xf32>
    %2 = tosa.const_shape  values(dense<[0, -1]> : tensor<2xindex>) : () -> !tosa.shape<2>
    %3 = tosa.reshape %1, %2 : (tensor<?x?xf32>, !tosa.shape<2>) -> tensor<?x?xf32>
    return %3 : tensor<?x?xf32>
  }
}
