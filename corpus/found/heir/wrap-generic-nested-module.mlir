// RUN: heir-opt %s --mlir-disable-threading --wrap-generic
// SYMPTOM: crash, SIGSEGV in heir::ConvertFuncCall
module {
  module {
    func.func private @number2()
    func.func @callee3() {
      call @number2() : () -> ()
      return
    }
  }
}
