// RUN: mlir-opt-22 %s --mlir-disable-threading --convert-shape-to-std
// SYMPTOM: crash, SIGSEGV in ReduceOpConverter
module {
  func.func @entry(%arg0: memref<?xi32>, %arg1: tensor<?xindex>) {
    %0 = shape.reduce(%arg1, %arg0) : tensor<?xindex> -> memref<?xi32> {
    ^bb0(%arg2: index, %arg3: index, %arg4: memref<?xi32>):
      shape.yield %arg0 : memref<?xi32>
    }
    return
  }
}
