// RUN: mlir-opt-22 %s --mlir-disable-threading --convert-arith-to-spirv
// SYMPTOM: crash, SIGSEGV in convert-arith-to-spirv
module {
  func.func @entry(%arg0: i2) -> (index, i8) {
    %0 = arith.index_cast %arg0 : i2 to index
    %1 = arith.index_cast %0 : index to i8
    return %0, %1 : index, i8
  }
}
