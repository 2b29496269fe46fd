// RUN: mlir-opt-22 %s --mlir-disable-threading --convert-to-llvm=allow-pattern-rollback=false
// SYMPTOM: crash, fatal error: op 'arith.cmpi' folder rollback of IR modifications requested in convert-to-llvm
module {
  func.func @entry(%arg0: tensor<1xi1>) {
    %0 = arith.cmpi sgt, %arg0, %arg0 : tensor<1xi1>
    return
  }
}
