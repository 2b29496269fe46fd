// RUN: heir-opt %s --mlir-disable-threading --convert-secret-insert-to-static-insert
// SYMPTOM: wrong-result, wrong result from convert-secret-insert-to-static-insert
// RIGHT: 0
// WRONG: 1
module {
  func.func @entry() -> tensor<2xi16> {
    %c0_i16 = arith.constant 0 : i16
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %cst = arith.constant dense<1> : tensor<2xi16>
    %0:2 = scf.for %arg0 = %c1 to %c3 step %c1 iter_args(%arg1 = %cst, %arg2 = %cst) -> (tensor<2xi16>, tensor<2xi16>) {
      %extracted_slice = tensor.extract_slice %cst[1] [%c1] [1] : tensor<2xi16> to tensor<?xi16>
      %1 = arith.remui %c1, %c1 : index
      %inserted = tensor.insert %c0_i16 into %extracted_slice[%1] : tensor<?xi16>
      %inserted_slice = tensor.insert_slice %inserted into %cst[1] [%c1] [1] : tensor<?xi16> into tensor<2xi16>
      scf.yield %arg2, %inserted_slice : tensor<2xi16>, tensor<2xi16>
    }
    return %0#0 : tensor<2xi16>
  }
  func.func @main() -> i16 {
    %c1 = arith.constant 1 : index
    %0 = call @entry() : () -> tensor<2xi16>
    %extracted = tensor.extract %0[%c1] : tensor<2xi16>
    return %extracted : i16
  }
}
