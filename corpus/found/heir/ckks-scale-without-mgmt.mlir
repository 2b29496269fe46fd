// RUN: heir-opt %s --mlir-disable-threading --populate-scale-ckks
// SYMPTOM: crash, SIGSEGV in populate-scale-ckks
module attributes {ckks.schemeParam = #ckks.scheme_param<logN = 13, Q = [36028797018652673], P = [], logDefaultScale = 45>} {
  func.func @entry(%arg0: !secret.secret<tensor<1x1xindex>>) {
    %0:2 = secret.generic(%arg0: !secret.secret<tensor<1x1xindex>>) {
    ^body(%input0: tensor<1x1xindex>):
      %1 = mgmt.modreduce %input0 : tensor<1x1xindex>
      secret.yield %1, %1 : tensor<1x1xindex>, tensor<1x1xindex>
    } -> (!secret.secret<tensor<1x1xindex>>, !secret.secret<tensor<1x1xindex>>)
    return
  }
}
