// RUN: mlir-opt-22 %s --mlir-disable-threading --canonicalize
// SYMPTOM: wrong-result, wrong result from folding tensor.extract_slice
// RIGHT: nan
// WRONG: poison
module {
  func.func @main() -> f16 {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %cst = arith.constant dense<0x7E00> : tensor<1x2x2xf16>
    %extracted_slice = tensor.extract_slice %cst[0, 0, 1] [%c1, %c2, 1] [1, 1, 1] : tensor<1x2x2xf16> to tensor<?x?xf16>
    %extracted_slice_0 = tensor.extract_slice %extracted_slice[0, 0] [1, 2] [1, %c1] : tensor<?x?xf16> to tensor<2xf16>
    %extracted = tensor.extract %extracted_slice_0[%c0] : tensor<2xf16>
    return %extracted : f16
  }
}
