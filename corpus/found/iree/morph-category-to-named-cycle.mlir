// RUN: iree-opt %s --mlir-disable-threading '--linalg-morph-ops=category-to-named=true named-to-generic=true'
// SYMPTOM: hang, linalg-morph-ops hangs in linalg::LinalgGeneralizationPattern
module {
  ml_program.func @entry(%arg0: tensor<1xi1>) -> tensor<1xi1> {
    %0 = linalg.copy ins(%arg0 : tensor<1xi1>) outs(%arg0 : tensor<1xi1>) -> tensor<1xi1>
    ml_program.return %0 : tensor<1xi1>
  }
}
