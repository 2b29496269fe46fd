// RUN: mlir-opt-22 %s --mlir-disable-threading --tosa-make-broadcastable
// SYMPTOM: crash, SIGSEGV in AsmPrinter::Impl::printDenseIntOrFPElementsAttr
module {
  func.func @entry() -> tensor<1x64x1xi16> {
    %cst = arith.constant dense<[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1]> : tensor<64xi16>
    %0 = tosa.const_shape  {values = dense<[1, 64, -1]> : tensor<3xindex>} : () -> !tosa.shape<3>
    %1 = tosa.reshape %cst, %0 : (tensor<64xi16>, !tosa.shape<3>) -> tensor<1x64x1xi16>
    return %1 : tensor<1x64x1xi16>
  }
}
