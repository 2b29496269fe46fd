// RUN: mlir-opt-22 %s --mlir-disable-threading --buffer-deallocation-simplification
// SYMPTOM: crash, SIGSEGV in BufferOriginAnalysis::isSameAllocation
module {
  func.func @entry(%arg0: i1, %arg1: memref<f32>, %arg2: memref<f32>) {
    %subview = memref.subview %arg1[] [] [] : memref<f32> to memref<f32>
    %0 = scf.if %arg0 -> (memref<f32>) {
      scf.yield %subview : memref<f32>
    } else {
      scf.yield %arg1 : memref<f32>
    }
    %1 = bufferization.dealloc (%arg1, %arg2, %arg1 : memref<f32>, memref<f32>, memref<f32>) if (%arg0, %arg0, %arg0) retain (%0 : memref<f32>)
    return
  }
}
