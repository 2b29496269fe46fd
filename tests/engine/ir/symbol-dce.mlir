// RUN: zerostep opt %s --symbol-dce | FileCheck %s

// CHECK-NOT: @dead
// CHECK: memref.global "private" @read
// CHECK-NOT: @dead
// CHECK: func.func private @referenced_by_unknown_op
// CHECK-NEXT: func.func @entry
memref.global "private" @dead_data : memref<i32> = dense<1>
memref.global "private" @read : memref<i32> = dense<2>
func.func private @dead_ping() {
  %data = memref.get_global @dead_data : memref<i32>
  call @dead_pong() : () -> ()
  return
}
func.func private @dead_pong() {
  call @dead_ping() : () -> ()
  return
}
func.func private @referenced_by_unknown_op()
func.func @entry() {
  %data = memref.get_global @read : memref<i32>
  "other.launch"() {targets = [#other.kernel<@referenced_by_unknown_op>]} : () -> ()
  return
}
