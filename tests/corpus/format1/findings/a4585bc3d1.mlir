// RUN: mlir-opt %s '--pass-pipeline=builtin.module(cse)'
// SYMPTOM: crash, title of a crash
module {}
