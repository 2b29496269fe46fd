// RUN: mlir-opt-22 %s --mlir-disable-threading --convert-spirv-to-llvm
// SYMPTOM: crash, SIGSEGV in TypeConverter::convertTypeImpl
module {
  func.func @entry(%arg0: !spirv.ptr<!spirv.array<2 x !spirv.matrix<2 x vector<2xf32>>>, Function>, %arg1: i16) {
    %0 = spirv.AccessChain %arg0[%arg1] : !spirv.ptr<!spirv.array<2 x !spirv.matrix<2 x vector<2xf32>>>, Function>, i16 -> !spirv.ptr<!spirv.matrix<2 x vector<2xf32>>, Function>
    return
  }
}
