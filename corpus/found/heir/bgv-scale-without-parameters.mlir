// RUN: heir-opt %s --mlir-disable-threading --populate-scale-bgv
// SYMPTOM: crash, SIGSEGV in populate-scale-bgv
module {
}
