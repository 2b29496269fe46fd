// RUN: mlir-opt-22 %s --mlir-disable-threading --convert-arith-to-spirv
// SYMPTOM: crash, SIGSEGV in AddUIExtendedOpPattern
module {
  func.func @entry(%arg0: tensor<1x1x1xi16>) {
    %sum, %overflow = arith.addui_extended %arg0, %arg0 : tensor<1x1x1xi16>, tensor<1x1x1xi1>
    return
  }
}
