// RUN: heir-opt %s --mlir-disable-threading --convert-if-to-select
// SYMPTOM: crash, SIGSEGV in heir::IfToSelectConversion
module {
  func.func @entry(%arg0: i32, %arg1: i1, %arg2: memref<i32>) -> i32 {
    %0 = arith.cmpi slt, %arg0, %arg0 : i32
    %1 = scf.if %arg1 -> (i32) {
      scf.yield %arg0 : i32
    } else {
      scf.yield %arg0 : i32
    }
    scf.if %arg1 {
    }
    memref.store %1, %arg2[] : memref<i32>
    %2 = scf.if %0 -> (i32) {
      scf.yield %arg0 : i32
    } else {
      scf.yield %arg0 : i32
    }
    return %2 : i32
  }
}
