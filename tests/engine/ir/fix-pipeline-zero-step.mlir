// RUN: zerostep opt %s --test-scf-pipelining | FileCheck %s
// RUN: not zerostep opt %s --test-scf-pipelining --revert pipeline-zero-step 2>&1 | FileCheck %s --check-prefix=REVERTED

// REVERTED: fuzzer/engine/analysis/loops.py:{{[0-9]+}}:{{[0-9]+}}: runtime error: division by zero: 6 / 0
// REVERTED-NEXT: #0 0x{{[0-9a-f]+}} in Range::trips fuzzer/engine/analysis/loops.py:
// REVERTED: SUMMARY: UndefinedBehaviorSanitizer: undefined-behavior fuzzer/engine/analysis/loops.py:

// CHECK-COUNT-2: } {__test_pipelining_loop__}
func.func @zero_step(%m: memref<?xi8>) {
  %back = arith.constant -1 : index
  %still = arith.constant 0 : index
  %six = arith.constant 6 : index
  scf.for %i = %six to %still step %back {
    %x = memref.load %m[%i] {__test_pipelining_stage__ = 0, __test_pipelining_op_order__ = 0} : memref<?xi8>
    memref.store %x, %m[%i] {__test_pipelining_stage__ = 1, __test_pipelining_op_order__ = 1} : memref<?xi8>
  } {__test_pipelining_loop__}
  scf.for %i = %still to %six step %still {
    %x = memref.load %m[%i] {__test_pipelining_stage__ = 0, __test_pipelining_op_order__ = 0} : memref<?xi8>
    memref.store %x, %m[%i] {__test_pipelining_stage__ = 1, __test_pipelining_op_order__ = 1} : memref<?xi8>
  } {__test_pipelining_loop__}
  return
}
