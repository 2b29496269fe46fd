// RUN: iree-opt %s --mlir-disable-threading --iree-stablehlo-input-transformation-pipeline
// SYMPTOM: crash, SIGSEGV in reconcileUnrealizedCasts
module {
  %0 = unrealized_conversion_cast to index
}
