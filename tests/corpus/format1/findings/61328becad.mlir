// RUN: mlir-opt %s '--pass-pipeline=builtin.module(cse)'
// SYMPTOM: hang, title of a hang
module {}
