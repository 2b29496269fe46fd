// RUN: heir-opt %s --mlir-disable-threading --convert-to-ciphertext-semantics
// SYMPTOM: crash, SIGSEGV in heir::ConvertAssignLayout
#layout = #tensor_ext.layout<"{ [i0] -> [ct, slot] : 1 = 0 }">
module {
  func.func @entry(%arg0: tensor<1xi1>) {
    %0 = tensor_ext.assign_layout %arg0 <layout = #layout> {tensor_ext.layout = #layout} : tensor<1xi1>
    return
  }
}
