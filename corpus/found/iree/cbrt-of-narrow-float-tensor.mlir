// RUN: iree-opt %s --mlir-disable-threading --iree-codegen-math-transform
// SYMPTOM: crash, SIGSEGV in arith::BitcastOp::fold
module {
  func.func @entry() -> tensor<1xf4E2M1FN> {
    %cst = arith.constant dense<0.000000e+00> : tensor<1xf4E2M1FN>
    %0 = math.cbrt %cst : tensor<1xf4E2M1FN>
    return %0 : tensor<1xf4E2M1FN>
  }
}
