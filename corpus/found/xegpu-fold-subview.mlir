// RUN: mlir-opt-22 %s --mlir-disable-threading --xegpu-fold-alias-ops
// SYMPTOM: crash, SIGSEGV in foldAttributesIntoMap
"builtin.module"() ({
  "func.func"() <{function_type = (vector<3xi1>, memref<2x3xi1>, vector<1xi1>, !xegpu.tensor_desc<3xi1, #xegpu.block_tdesc_attr<boundary_check = false>>) -> (), sym_name = "entry"}> ({
  ^bb0(%arg0: vector<3xi1>, %arg1: memref<2x3xi1>, %arg2: vector<1xi1>, %arg3: !xegpu.tensor_desc<3xi1, #xegpu.block_tdesc_attr<boundary_check = false>>):
    "xegpu.store_nd"(%arg0, %arg3) : (vector<3xi1>, !xegpu.tensor_desc<3xi1, #xegpu.block_tdesc_attr<boundary_check = false>>) -> ()
    %0 = "memref.subview"(%arg1) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>, static_offsets = array<i64: 1, 0>, static_sizes = array<i64: 1, 3>, static_strides = array<i64: 1, 1>}> : (memref<2x3xi1>) -> memref<3xi1, strided<[1], offset: 3>>
    %1 = "xegpu.create_nd_tdesc"(%0) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>}> : (memref<3xi1, strided<[1], offset: 3>>) -> !xegpu.tensor_desc<1xi1, #xegpu.block_tdesc_attr<boundary_check = false>>
    "xegpu.store_nd"(%arg2, %1) : (vector<1xi1>, !xegpu.tensor_desc<1xi1, #xegpu.block_tdesc_attr<boundary_check = false>>) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
}) : () -> ()
