// RUN: mlir-opt %s '--pass-pipeline=builtin.module(cse)'
// SYMPTOM: wrong-result, title of a wrong-result
// RIGHT: 81
// WRONG: 9
module {}
