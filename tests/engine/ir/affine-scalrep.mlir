// RUN: zerostep opt %s --affine-scalrep | FileCheck %s

// The loop writes only even elements, so the odd element keeps its stored value.
// CHECK-LABEL: @across_loop
// CHECK-SAME: %[[X:[a-z0-9]+]]: f32, %{{.*}}: f32)
// CHECK: %[[EVEN:.*]] = affine.load %{{.*}}[4]
// CHECK-NEXT: return %[[X]], %[[EVEN]] :
func.func @across_loop(%m: memref<16xf32>, %x: f32, %y: f32) -> (f32, f32) {
  affine.store %x, %m[3] : memref<16xf32>
  affine.store %x, %m[4] : memref<16xf32>
  affine.for %i = 0 to 8 {
    affine.store %y, %m[%i * 2] : memref<16xf32>
  }
  %odd = affine.load %m[3] : memref<16xf32>
  %even = affine.load %m[4] : memref<16xf32>
  return %odd, %even : f32, f32
}

// The store at the end of one iteration reaches the load of the next.
// CHECK-LABEL: @carried
// CHECK: affine.for
// CHECK-NEXT: affine.load
func.func @carried(%m: memref<1xf32>, %x: f32) {
  affine.store %x, %m[0] : memref<1xf32>
  affine.for %i = 0 to 8 {
    %old = affine.load %m[0] : memref<1xf32>
    %new = arith.addf %old, %old : f32
    affine.store %new, %m[0] : memref<1xf32>
  }
  return
}

func.func private @anything()

// CHECK-LABEL: @aliases_and_calls
// CHECK-COUNT-2: affine.load
func.func @aliases_and_calls(%m: memref<2xf32>, %alias: memref<2xf32>, %x: f32, %y: f32) -> (f32, f32) {
  affine.store %x, %m[0] : memref<2xf32>
  affine.store %y, %alias[1] : memref<2xf32>
  %a = affine.load %m[0] : memref<2xf32>
  call @anything() : () -> ()
  %b = affine.load %m[0] : memref<2xf32>
  return %a, %b : f32, f32
}

// CHECK-LABEL: @dynamic_stride
// CHECK: affine.load
func.func @dynamic_stride(%m: memref<2xf32, strided<[?]>>, %x: f32, %y: f32) -> f32 {
  affine.store %x, %m[0] : memref<2xf32, strided<[?]>>
  affine.store %y, %m[1] : memref<2xf32, strided<[?]>>
  %a = affine.load %m[0] : memref<2xf32, strided<[?]>>
  return %a : f32
}

// CHECK-LABEL: @dead_stores
// CHECK-SAME: (%[[M:.*]]: memref<2xf32>, %{{.*}}: f32, %[[Y:.*]]: f32)
// CHECK-NEXT: affine.store %[[Y]], %[[M]][1]
// CHECK-NEXT: return
func.func @dead_stores(%m: memref<2xf32>, %x: f32, %y: f32) {
  %scratch = memref.alloc() : memref<2xf32>
  affine.store %y, %scratch[0] : memref<2xf32>
  affine.store %x, %m[1] : memref<2xf32>
  %back = affine.load %scratch[0] : memref<2xf32>
  affine.store %back, %m[1] : memref<2xf32>
  memref.dealloc %scratch : memref<2xf32>
  return
}
