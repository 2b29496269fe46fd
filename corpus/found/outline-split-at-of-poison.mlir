// RUN: mlir-opt-22 %s --mlir-disable-threading --outline-shape-computation --convert-vector-to-llvm
// SYMPTOM: crash, SIGSEGV in outline-shape-computation
module {
  func.func @entry() -> tensor<?xindex> {
    %c0 = arith.constant 0 : index
    %0 = ub.poison : tensor<?xindex>
    %head, %tail = "shape.split_at"(%0, %c0) : (tensor<?xindex>, index) -> (tensor<?xindex>, tensor<?xindex>)
    return %head : tensor<?xindex>
  }
}
