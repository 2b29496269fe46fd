// RUN: mlir-opt-22 %s --mlir-disable-threading --convert-scf-to-spirv
// SYMPTOM: crash, SIGSEGV in ConstantScalarOpPattern
module {
  func.func @entry() {
    %cst = arith.constant dense_resource<__elided__> : tensor<*xi32>
    return
  }
}
