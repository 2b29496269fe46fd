// RUN: heir-opt %s --mlir-disable-threading --forward-insert-to-extract
// SYMPTOM: crash, ElementsAttr does not provide iteration facilities for type `mlir::Attribute` in heir::ForwardSingleInsertToExtract
module {
  func.func @entry() -> i32 {
    %cst = arith.constant dense_resource<__elided__> : tensor<i32>
    %extracted = tensor.extract %cst[] : tensor<i32>
    return %extracted : i32
  }
}
