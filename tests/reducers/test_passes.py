"""Each reducer pass proposes the expected candidates."""

import json
import re
import subprocess

import pytest

from fuzzer import dialects
from fuzzer.case import Case, Pipeline, Program
from fuzzer.ir.attributes import DenseAttr
from fuzzer.ir.types import get_integer_type, get_tensor_type
from fuzzer.ir.verifier import VerifyError
from reducers import schedule
from reducers.editing.dense import truncate_elements
from reducers.editing.reduction_state import ReductionState
from reducers.editing.resources import Resources
from reducers.passes import (
    affine,
    attributes,
    blocks,
    data,
    dimensions,
    operations,
    parameters,
    pipeline,
    regions,
    shapes,
    signatures,
    slices,
    switches,
    text,
)


def create_state(source, passes="", is_executable=False):
    case = Case(Program(source), Pipeline.parse(f"builtin.module({passes})"))
    return ReductionState.parse(case, is_executable=is_executable)


def build_candidates(reducer_pass, state):
    built = (lazy_candidate.build() for lazy_candidate in reducer_pass(state))
    return [candidate for candidate in built if candidate and candidate.is_smaller_than(state)]


def normalize_text(source):
    return dialects.generic_text(dialects.parse(source))


LOOP = """func.func @f(%n: index, %x: i32, %y: f32) -> i32 {
  %r:2 = scf.for %i = %n to %n step %n iter_args(%a = %x, %b = %y) -> (i32, f32) {
    %s = arith.addi %a, %a : i32
    scf.yield %s, %b : i32, f32
  }
  return %r#0 : i32
}"""
CALL = """func.func @g(%a: i32, %unused: f32) -> i32 { %s = arith.muli %a, %a : i32  return %s : i32 }
func.func @f(%x: i32, %y: f32) -> i32 { %r = call @g(%x, %y) : (i32, f32) -> i32  return %r : i32 }"""
BRANCHES = """func.func @f(%c: i1, %x: i32) -> i32 {
  cf.cond_br %c, ^left, ^end(%x : i32)
^left:
  %n = arith.muli %x, %x : i32
  cf.br ^end(%n : i32)
^end(%r: i32):
  return %r : i32
}"""
COMPUTED = """func.func @main() -> i32 {
  %a = arith.constant 6 : i32
  %b = arith.muli %a, %a : i32
  %c = arith.subi %b, %a : i32
  return %c : i32
}"""
SWITCH = """func.func @f(%x: i8, %y: i8) {
  cf.switch %x : i8, [default: ^end(%x : i8), 4: ^end(%y : i8), 7: ^end(%x : i8)]
^end(%r: i8):
  return
}"""


def create_generic_op(shape, map, iterators, outputs):
    def candidate(text):
        return ", ".join(text.format(position) for position in range(outputs))

    return f"""func.func @f(%m: memref<{shape}xi8>) {{
      linalg.generic {{indexing_maps = [{candidate(f"affine_map<{map}>")}], iterator_types = {json.dumps(iterators)}}}
          outs({candidate("%m")} : {candidate(f"memref<{shape}xi8>")}) {{
        ^bb0({candidate("%out{}: i8")}): linalg.yield {candidate("%out{}")} : {candidate("i8")}
      }}
      return
    }}"""


def create_sparse_function(shape, map):
    return f"func.func private @f(tensor<{shape}xi8, #sparse_tensor.encoding<{{ map = {map}, posWidth = 8 }}>>)"


def create_kernel(buffers, shared):
    return f""""gpu.func"() <{{function_type = () -> ()}}> ({{ ^bb0({buffers}): "gpu.return"() : () -> () }})
      {{sym_name = "k", workgroup_attributions = {shared}}} : () -> ()"""


EXAMPLES = {
    "one op with arguments for operands": (
        slices.keep_one_op,
        LOOP,
        "func.func @f(%a: i32) -> i32 { %s = arith.addi %a, %a : i32  return %s : i32 }",
    ),
    "one function": (slices.keep_one_function, CALL, CALL.splitlines()[0]),
    "a body hoisted": (
        regions.hoist_bodies,
        LOOP,
        "func.func @f(%x: i32) -> i32 { %s = arith.addi %x, %x : i32  return %s : i32 }",
    ),
    "a carried value dropped": (
        regions.drop_carried_values,
        LOOP,
        """func.func @f(%n: index, %x: i32) -> i32 {
          %r = scf.for %i = %n to %n step %n iter_args(%a = %x) -> i32 { %s = arith.addi %a, %a : i32  scf.yield %s : i32 }
          return %r : i32 }""",
    ),
    "a call inlined": (
        regions.inline_calls,
        CALL,
        "func.func @f(%x: i32) -> i32 { %s = arith.muli %x, %x : i32  return %s : i32 }",
    ),
    "an argument dropped from a function and its call": (
        signatures.drop_unused_arguments,
        CALL,
        CALL.replace(", %unused: f32", "").replace(", %y: f32", "").replace(", %y) : (i32, f32)", ") : (i32)"),
    ),
    "a branch taken": (
        blocks.simplify_branches,
        BRANCHES,
        "func.func @f(%x: i32) -> i32 { cf.br ^end(%x : i32)\n^end(%r: i32): return %r : i32 }",
    ),
    "a block bypassed": (
        blocks.delete_blocks,
        BRANCHES,
        "func.func @f(%x: i32) -> i32 { cf.br ^end(%x : i32)\n^end(%r: i32): return %r : i32 }",
    ),
    "a computed constant folded": (
        operations.delete_one_op,
        COMPUTED,
        "func.func @main() -> i32 { %c = arith.constant 30 : i32  return %c : i32 }",
    ),
    "a shape shrunk with its data": (
        shapes.shrink_extents,
        "%c = arith.constant dense<[7, 8, 9]> : tensor<3xi8>",
        "%c = arith.constant dense<[7, 8]> : tensor<2xi8>",
    ),
    "a vector made scalar": (
        shapes.simplify_types,
        "func.func @f(%v: vector<4xi8>) { %s = arith.addi %v, %v : vector<4xi8>  return }",
        "func.func @f(%v: i8) { %s = arith.addi %v, %v : i8  return }",
    ),
    "a map's input dropped with its operand": (
        affine.shrink_affine,
        "func.func @f(%i: index, %j: index) { %s = affine.apply affine_map<(d0, d1) -> (d0 + d1)>(%i, %j)  return }",
        "func.func @f(%j: index) { %s = affine.apply affine_map<(d0) -> (1 + d0)>(%j)  return }",
    ),
    "an input dropped from the second of two maps": (
        affine.shrink_affine,
        "func.func @f(%m: index, %n: index) { affine.parallel (%i) = (%m) to (%n) {}  return }",
        "func.func @f(%m: index) { affine.parallel (%i) = (%m) to (1) {}  return }",
    ),
    "hex data made a splat": (
        data.make_splats,
        '%c = arith.constant dense<"0x050607"> : tensor<3xi8>',
        "%c = arith.constant dense<5> : tensor<3xi8>",
    ),
    "a location dropped": (attributes.drop_metadata, '"a.b"() : () -> () loc("x":1:2)', '"a.b"() : () -> ()'),
    "a number shrunk": (attributes.shrink_attributes, '"a.b"() {n = -900} : () -> ()', '"a.b"() {n = -1} : () -> ()'),
    "a round number in a splat shrunk": (
        attributes.shrink_attributes,
        "%c = arith.constant dense<1000> : tensor<3xi32>",
        "%c = arith.constant dense<1> : tensor<3xi32>",
    ),
    "data made a splat of a later element": (
        data.make_splats,
        "%c = arith.constant dense<[0.0, 2.5, -0.0]> : tensor<3xf32>",
        "%c = arith.constant dense<-0.000000e+00> : tensor<3xf32>",
    ),
    "elements cleared": (
        data.clear_elements,
        "%c = arith.constant dense<[51, 37, 53, 6]> : tensor<4xi8>",
        "%c = arith.constant dense<[51, 37, 0, 0]> : tensor<4xi8>",
    ),
    "a matrix cut to its corner": (
        shapes.shrink_extents,
        "%c = arith.constant dense<[[1, 2, 3], [4, 5, 6], [7, 8, 9]]> : tensor<3x3xi8>",
        "%c = arith.constant dense<[[1, 2], [4, 5]]> : tensor<2x2xi8>",
    ),
    "a loop's bound shrunk with the shape": (
        shapes.shrink_extents,
        "func.func @f(%m: memref<9xi8>) { affine.for %i = 0 to 9 {}  return }",
        "func.func @f(%m: memref<2xi8>) { affine.for %i = 0 to 2 {}  return }",
    ),
    "a tensor made scalar, and its extraction bypassed": (
        shapes.simplify_types,
        """func.func @f(%i: index) -> i8 {
          %c = arith.constant dense<7> : tensor<1xi8>  %e = tensor.extract %c[%i] : tensor<1xi8>  return %e : i8 }""",
        "func.func @f() -> i8 { %c = arith.constant 7 : i8  return %c : i8 }",
    ),
    "a declaration's type simplified": (
        shapes.simplify_types,
        "func.func private @f(memref<?x1xi8>)",
        "func.func private @f(memref<1x1xi8>)",
    ),
    "a rank lowered with its sizes and indices": (
        dimensions.lower_ranks,
        """func.func @f(%n: index, %i: index, %j: index) {
          %m = memref.alloc(%n) : memref<?x3xi8>  %v = memref.load %m[%i, %j] : memref<?x3xi8>  return }""",
        "func.func @f(%j: index) { %m = memref.alloc() : memref<3xi8>  %v = memref.load %m[%j] : memref<3xi8>  return }",
    ),
    "a rank lowered with a slice's lists and strides": (
        dimensions.lower_ranks,
        """func.func @f(%m: memref<4x4xi8>, %i: index, %j: index) {
          %s = memref.subview %m[%i, %j] [1, 2] [1, 1] : memref<4x4xi8> to memref<1x2xi8, strided<[4, 1], offset: ?>>
          return }""",
        """func.func @f(%m: memref<4xi8>, %j: index) {
          %s = memref.subview %m[%j] [2] [1] : memref<4xi8> to memref<2xi8, strided<[1], offset: ?>>  return }""",
    ),
    "a rank lowered with its sparse levels": (
        dimensions.lower_ranks,
        create_sparse_function("4x6", "(i, j) -> (i floordiv 2 : dense, j : compressed(nonunique), i mod 2 : dense)"),
        create_sparse_function("6", "(j) -> (j : compressed(nonunique))"),
    ),
    "a rank lowered with an iterator": (
        dimensions.lower_ranks,
        create_generic_op("2x3", "(d0, d1) -> (d0, d1)", ["parallel", "reduction"], 1),
        create_generic_op("3", "(d0) -> (d0)", ["reduction"], 1),
    ),
    "a destination dropped": (
        regions.drop_carried_values,
        create_generic_op("3", "(d0) -> (d0)", ["parallel"], 2),
        create_generic_op("3", "(d0) -> (d0)", ["parallel"], 1),
    ),
    "a dimension of a parallel loop dropped": (
        dimensions.drop_loop_dimensions,
        "func.func @f(%m: index, %n: index) { scf.parallel (%i, %j) = (%m, %n) to (%m, %n) step (%m, %n) {}  return }",
        "func.func @f(%n: index) { scf.parallel (%j) = (%n) to (%n) step (%n) {}  return }",
    ),
    "a dimension of a forall dropped": (
        dimensions.drop_loop_dimensions,
        "func.func @f(%m: index, %n: index) { scf.forall (%i, %j) = (%m, 1) to (8, %n) step (1, 2) {}  return }",
        "func.func @f(%n: index) { scf.forall (%j) = (1) to (%n) step (2) {}  return }",
    ),
    "a dimension of an affine.parallel dropped": (
        dimensions.drop_loop_dimensions,
        "affine.parallel (%i, %j) = (0, 1) to (min(2, 3), 4) step (5, 6) {}",
        "affine.parallel (%j) = (1) to (4) step (6) {}",
    ),
    "a basis shortened with its results": (
        dimensions.shorten_bases,
        "func.func @f(%i: index, %n: index) { %r:3 = affine.delinearize_index %i into (%n, 4) : index, index, index  return }",
        "func.func @f(%i: index) { %r:2 = affine.delinearize_index %i into (4) : index, index  return }",
    ),
    "a basis shortened with its indices": (
        dimensions.shorten_bases,
        "func.func @f(%i: index, %j: index, %n: index) { %r = affine.linearize_index [%i, %j] by (%n, 4) : index  return }",
        "func.func @f(%j: index) { %r = affine.linearize_index [%j] by (4) : index  return }",
    ),
    "a reduction dropped": (
        regions.drop_carried_values,
        """func.func @f(%n: index) -> index {
          %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%n) -> index {
            scf.reduce(%i : index) { ^bb0(%a: index, %b: index): scf.reduce.return %a : index } }
          return %r : index }""",
        "func.func @f(%n: index) -> index { scf.parallel (%i) = (%n) to (%n) step (%n) {}  return %n : index }",
    ),
    "a case dropped with its operands": (
        switches.drop_cases,
        SWITCH,
        SWITCH.replace("4: ^end(%y : i8), ", "").replace(", %y: i8", ""),
    ),
    "a case dropped with its region": (
        switches.drop_cases,
        "func.func @f(%i: index) { scf.index_switch %i case 4 { scf.yield } case 7 { scf.yield } default {}  return }",
        "func.func @f(%i: index) { scf.index_switch %i case 7 { scf.yield } default {}  return }",
    ),
    "an argument dropped from a function whose address is taken": (
        signatures.drop_unused_arguments,
        "func.func private @g(i8)  func.func @f() { %a = func.constant @g : (i8) -> ()  return }",
        "func.func private @g()  func.func @f() { %a = func.constant @g : () -> ()  return }",
    ),
    "a kernel's buffer dropped": (
        signatures.drop_attributions,
        create_kernel("%shared: memref<i8>, %own: memref<i16>", 1),
        create_kernel("%own: memref<i16>", 0),
    ),
    "the last op of a module hoisted": (
        regions.hoist_bodies,
        'module { "a.b"() : () -> () }  "c.d"() : () -> ()',
        '"a.b"() : () -> ()  "c.d"() : () -> ()',
    ),
    "a list in a dialect's attribute shortened": (
        parameters.shrink_parameters,
        '"a.b"() {env = #a.env<v1, [X, Y<1, 2>, X]>} : () -> ()',
        '"a.b"() {env = #a.env<v1, [X, Y<1, 2>]>} : () -> ()',
    ),
    "a named parameter dropped from an alias": (
        parameters.shrink_parameters,
        "#e = #a.e<f, w = 8>\nfunc.func private @f(tensor<1xi8, #e>, tensor<2xi8, #e>, tensor<3xi8, #e>)",
        "func.func private @f(tensor<1xi8, #a.e<f>>, tensor<2xi8, #a.e<f>>, tensor<3xi8, #a.e<f>>)",
    ),
    "a dialect's type unwrapped": (
        parameters.shrink_parameters,
        "func.func private @f(!a.ptr<!a.array<2 x i8>, Private>)",
        "func.func private @f(!a.array<2 x i8>)",
    ),
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_pass_proposes_the_expected_program(name):
    reducer_pass, before, after = EXAMPLES[name]
    assert normalize_text(after) in [
        candidate.case.program.text for candidate in build_candidates(reducer_pass, create_state(before))
    ]


def test_an_executable_program_keeps_its_entry_point_and_values():
    state = create_state(COMPUTED, is_executable=True)
    candidates = [
        candidate
        for _, reducer_pass in schedule.create_ir_schedule(lambda case: None)
        for candidate in build_candidates(reducer_pass, state)
    ]
    assert all("function_type = () ->" in candidate.case.program.text for candidate in candidates)
    assert any(
        "36 : i32" in candidate.case.program.text and "arith.subi" in candidate.case.program.text
        for candidate in candidates
    )


def test_a_constant_in_an_executable_program_can_keep_its_last_element():
    def create_program(values, last):
        type = f"tensor<{last + 1}xi8>"
        return f"""func.func @main() -> i8 {{ %i = arith.constant {last} : index
          %c = arith.constant dense<{values}> : {type}  %e = tensor.extract %c[%i] : {type}  return %e : i8 }}"""

    candidates = build_candidates(
        shapes.shrink_extents, create_state(create_program([5, 6, 7, 8], 3), is_executable=True)
    )
    assert normalize_text(create_program([7, 8], 1)) in [candidate.case.program.text for candidate in candidates]


def test_a_named_op_on_indices_gets_elements_that_have_custom_syntax(opt22):
    source = """func.func @f(%a: memref<1xindex>, %b: memref<1xi32>, %c: memref<index>) {
      "linalg.dot"(%a, %b, %c) <{operandSegmentSizes = array<i32: 2, 1>}> ({
      ^bb0(%x: index, %y: i32, %z: index):
        %w = arith.index_cast %y : i32 to index
        %p = arith.muli %x, %w : index
        %s = arith.addi %z, %p : index
        linalg.yield %s : index
      }) : (memref<1xindex>, memref<1xi32>, memref<index>) -> ()
      return
    }"""
    first = build_candidates(shapes.simplify_types, create_state(source))[0].case.program.text
    custom = subprocess.run([opt22], input=first, capture_output=True, text=True, check=True).stdout
    assert "linalg.dot ins(%arg0, %arg1 : memref<1xi32>, memref<1xi32>)" in custom
    subprocess.run([opt22], input=custom, capture_output=True, text=True, check=True)


@pytest.mark.parametrize(
    "constant",
    [
        "dense<[(1.0, 2.0), (3.0, 4.0)]> : tensor<2xcomplex<f32>>",
        'dense<["a", "b"]> : tensor<2x!a.text>',
        "dense<[1.0e999, 2.0]> : tensor<2xf128>",
        "dense<[0, 0]> : tensor<2xi0>",
    ],
)
def test_passes_accept_dense_data_that_cannot_be_decoded(constant):
    state = create_state(f'"a.b"() {{value = {constant}}} : () -> ()')
    assert [
        lazy_candidate
        for _, reducer_pass in schedule.create_ir_schedule(lambda case: None)
        for lazy_candidate in reducer_pass(state)
    ]


def test_a_candidate_with_undefined_behavior_is_rejected():
    dividing = COMPUTED.replace("subi", "divsi")
    state = create_state(dividing, is_executable=True)
    assert create_state(dividing.replace("6 :", "1 :"), is_executable=True).is_as_executable_as(state)
    assert not create_state(dividing.replace("6 :", "0 :"), is_executable=True).is_as_executable_as(state)


def test_no_pass_changes_its_input_or_an_implied_region(cases):
    state = create_state((cases / "crash" / "block-pack-factor-zero.mlir").read_text())
    before = dialects.generic_text(state.module)
    for _, reducer_pass in schedule.create_ir_schedule(lambda case: None):
        for candidate in build_candidates(reducer_pass, state):
            for op in candidate.module.walk():
                if op.name == "linalg.matmul":
                    assert [inner.name for inner in op.body.ops] == ["arith.mulf", "arith.addf", "linalg.yield"]
    assert dialects.generic_text(state.module) == before


UNKNOWN_DIALECTS = """llvm.func @g(%a: i32, %p: !llvm.ptr) -> i32 {
  %k = llvm.mlir.constant(7 : i32) : i32
  %l = llvm.load %p : !llvm.ptr -> i32
  %s = llvm.add %l, %k : i32
  llvm.return %s : i32
}
llvm.func @f(%a: i32, %p: !llvm.ptr) -> i32 {
  %r = llvm.call @g(%a, %p) : (i32, !llvm.ptr) -> i32
  llvm.return %r : i32
}
spirv.module Logical GLSL450 {
  spirv.func @h(%a: i32) -> i32 "None" {
    %s = spirv.IAdd %a, %a : i32
    %t = spirv.IMul %s, %a : i32
    spirv.ReturnValue %t : i32
  }
}"""


@pytest.mark.parametrize(
    "reducer_pass",
    [slices.keep_one_op, operations.delete_ops, signatures.drop_results, signatures.drop_unused_arguments],
)
def test_candidates_in_dialects_without_a_schema_are_valid(opt22, reducer_pass):
    generic = subprocess.run(
        [opt22, "--mlir-print-op-generic"], input=UNKNOWN_DIALECTS, capture_output=True, text=True
    ).stdout
    texts = [candidate.case.program.text for candidate in build_candidates(reducer_pass, create_state(generic))]
    process = subprocess.run(
        [opt22, "--split-input-file"], input="// -----\n".join(texts), capture_output=True, text=True
    )
    assert texts and process.returncode == 0, process.stderr


def test_chunk_deletions_leave_programs_that_verify():
    for source in (LOOP, CALL, BRANCHES):
        candidates = build_candidates(operations.delete_ops, create_state(source))
        assert candidates
        for candidate in candidates:
            dialects.verify(candidate.module)
    with pytest.raises(VerifyError):
        dialects.verify(dialects.parse(BRANCHES.replace("return %r", "return %n")))


def test_a_certain_terminator_is_not_deleted():
    source = """func.func @f() { "a.loop"() ({ "a.check"() : () -> ()  "a.yield"() : () -> () }) : () -> ()
      "a.table"() ({ "a.entry"() : () -> () }) : () -> ()  return }"""
    candidates = [
        {op.name for op in candidate.ops}
        for candidate in build_candidates(operations.delete_one_op, create_state(source))
    ]
    assert all("func.return" in names for names in candidates if "func.func" in names)
    assert all("a.yield" in names for names in candidates if "a.loop" in names)
    assert any("a.entry" not in names for names in candidates if "a.table" in names)


def test_options_are_dropped_and_their_numbers_shrink():
    candidates = build_candidates(pipeline.shrink_options, create_state("", "tile{sizes=32,0 peel}"))
    options = {candidate.case.pipeline.passes[0].option_text for candidate in candidates}
    assert {"", "peel", "sizes=32,0", "sizes=0 peel", "sizes=1,0 peel"} <= options


def test_brackets_are_unwrapped_in_text():
    state = ReductionState(Case(Program('outer {\n  inner(")")\n}\n'), Pipeline()))
    texts = {candidate.case.program.text for candidate in build_candidates(text.delete_brackets, state)}
    assert {'  inner(")")\n', "outer {\n  inner()\n}\n"} <= texts


def test_blobs_are_dropped_when_unused_and_truncated_with_their_shapes():
    section = '{-# dialect_resources: { builtin: { a: "0x01000000AABBCC", b: "0x01000000DD" } } #-}'
    source = f"%a = arith.constant dense_resource<a> : tensor<3xi8>\n{section}"
    smallest = build_candidates(shapes.shrink_extents, create_state(source))[0].case.program.text
    assert re.findall(r'\w+: "0x\w+"', smallest) == ['a: "0x01000000AA"']
    assert Resources.parse(str(Resources.parse(section))) == Resources.parse(section)


def test_data_is_narrowed_with_its_type():
    wide = DenseAttr.from_values([2**100 + 5, -1], get_tensor_type((2,), get_integer_type(128)))
    assert truncate_elements(wide, 2, get_tensor_type((2,), get_integer_type(8))).decode_values() == [5, 255]
