// RUN: iree-opt %s --mlir-disable-threading --iree-stream-elide-timepoints
// SYMPTOM: crash, SIGSEGV in iree_compiler::IREE::Stream::TimepointCoverage::updateValue
module {
  func.func @alone(%arg0: !stream.timepoint, %arg1: i1, %arg2: i32) {
    %0:2 = affine.for %arg3 = 0 to 1 iter_args(%arg4 = %arg2, %arg5 = %arg0) -> (i32, !stream.timepoint) {
      %1 = scf.if %arg1 -> (!stream.timepoint) {
        scf.yield %arg0 : !stream.timepoint
      } else {
        scf.yield %arg5 : !stream.timepoint
      }
      affine.yield %arg2, %1 : i32, !stream.timepoint
    }
    return
  }
}
