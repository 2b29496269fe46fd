// RUN: zerostep opt %s --pass-pipeline='builtin.module(builtin.module(symbol-dce))' | FileCheck %s

// CHECK-NOT: @dead
// CHECK: func.func private @referenced_externally
// CHECK-NOT: @dead
// CHECK: other.launch
module @inner {
  func.func private @dead() {
    call @dead() : () -> ()
    return
  }
  func.func private @referenced_externally()
}
"other.launch"() {target = @inner::@referenced_externally} : () -> ()
