// RUN: zerostep opt %s --affine-scalrep | FileCheck %s
// RUN: not zerostep opt %s --affine-scalrep --revert zero-d-access-relation 2>&1 | FileCheck %s --check-prefix=REVERTED

// REVERTED: zerostep: fuzzer/engine/analysis/relations.py:{{[0-9]+}}: align: Assertion `{{.*}}identifiers{{.*}}' failed.
// REVERTED-NEXT: #0 0x{{[0-9a-f]+}} in align fuzzer/engine/analysis/relations.py:

// CHECK-LABEL: @fill
// CHECK-SAME: %[[SEED:[a-z0-9]+]]: f64)
// CHECK-NEXT: affine.for
// CHECK-NEXT: affine.store %[[SEED]],
func.func @fill(%row: memref<5xf64>, %seed: f64) {
  %cell = memref.alloca() : memref<f64>
  affine.store %seed, %cell[] : memref<f64>
  affine.for %i = 0 to 5 {
    %value = affine.load %cell[] : memref<f64>
    affine.store %value, %row[%i] : memref<5xf64>
  }
  return
}
