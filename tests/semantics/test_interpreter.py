import pytest

from fuzzer import dialects
from fuzzer.case import Case, Pipeline, Program
from fuzzer.generators.choices import Choices
from fuzzer.generators.programs import ENTRY, generate_program
from fuzzer.oracles.miscompile.observations import ComparisonOptions, Observer, get_function_type, get_public_symbols
from fuzzer.oracles.miscompile.test_inputs import generate_argument
from fuzzer.semantics.faults import Fault, OutOfFuel, UndefinedBehaviour, Unsupported
from fuzzer.semantics.interpreter import Interpreter
from fuzzer.semantics.values import POISON, UNINITIALIZED, Shaped, may_equal
from fuzzer.targets import open_target

COUNTER = """
memref.global @count : memref<i32> = dense<1>
func.func @bump(%by: i32) {
  %m = memref.get_global @count : memref<i32>
  %old = memref.load %m[] : memref<i32>
  %new = arith.addi %old, %by : i32
  memref.store %new, %m[] : memref<i32>
  vector.print %new : i32
  return
}"""


def test_each_call_resets_globals_and_exposes_its_effects():
    interpreter = Interpreter(dialects.parse(COUNTER))
    for increment in (5, 7):
        interpreter.call("bump", [increment])
        assert interpreter.get_global_view("count").read().elements == [1 + increment]
        assert interpreter.printed == [(1 + increment, "i32")]


def test_an_observer_can_replace_results():
    def double_sums(op, operands, results):
        return [results[0] * 2] if op.name == "arith.addi" else results

    interpreter = Interpreter(dialects.parse(COUNTER), observer=double_sums)
    interpreter.call("bump", [2])
    assert interpreter.printed == [(6, "i32")]


def test_a_hoisted_pure_op_gives_poison_only_when_speculating():
    module = dialects.parse("""
    func.func @f(%t: tensor<2xi32>, %i: index) -> i32 {
      %part = tensor.extract_slice %t[0] [%i] [1] : tensor<2xi32> to tensor<?xi32>
      %twice = arith.addi %part, %part : tensor<?xi32>
      %0 = tensor.extract %twice[%i] : tensor<?xi32>
      return %0 : i32
    }""")
    args = [Shaped((2,), [1, 2]), 5]
    assert Interpreter(module, speculating=True).call("f", args) == [POISON]
    with pytest.raises(UndefinedBehaviour):
        Interpreter(module).call("f", args)


GUARDED = """
func.func @f(%run: index, %a: tensor<?xi32>, %b: tensor<?xi32>, %bad: index, %x: i32) -> i32 {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %e = tensor.empty(%c1, %c1) : tensor<?x?xi32>
  %flag = arith.cmpi eq, %bad, %c1 : index
  %r = scf.for %i = %c0 to %run step %c1 iter_args(%old = %x) -> i32 {{
    %t = {}
    %new = tensor.extract %t[{}] : tensor<{}>
    scf.yield %new : i32
  }}
  return %r : i32
}}"""
ROW = "tensor<?xi32>"


@pytest.mark.parametrize(
    "op",
    [
        f"arith.addi %a, %b : {ROW}",
        f"linalg.add ins(%a, %b : {ROW}, {ROW}) outs(%a : {ROW}) -> {ROW}",
        f"linalg.pack %a padding_value(%x : i32) inner_dims_pos = [0] inner_tiles = [%run] into %e : {ROW} -> tensor<?x?xi32>",
        f"tosa.add %a, %b : ({ROW}, {ROW}) -> {ROW}",
        f"scf.if %flag -> {ROW} {{ scf.yield %a : {ROW} }} else {{ scf.yield %b : {ROW} }}",
        f"scf.for %j = %c0 to %bad step %c1 iter_args(%u = %a) -> {ROW} {{ scf.yield %b : {ROW} }}",
        f"affine.for %j = 0 to %bad iter_args(%u = %a) -> {ROW} {{ affine.yield %b : {ROW} }}",
        f"affine.if affine_set<()[s] : (s >= 0)>()[%bad] -> {ROW} {{ affine.yield %a : {ROW} }} else {{ affine.yield %b : {ROW} }}",
    ],
    ids=lambda op: op.split()[0],
)
def test_an_op_hoisted_out_of_a_zero_trip_loop_does_not_fault(opt22, op):
    text = GUARDED.format(op, *(("%i, %i", "?x?xi32") if "pack" in op else ("%i", "?xi32")))
    case = Case(Program(text), Pipeline.parse("builtin.module(loop-invariant-code-motion)"))
    (outcome,) = open_target(opt22).run_cases([case], output=True)
    args = [0, Shaped((2,), [1, 2]), Shaped((3,), [1, 2, 3]), POISON, 7]
    assert Interpreter(outcome.output.module, speculating=True).call("f", args) == [7]
    with pytest.raises(UndefinedBehaviour):
        Interpreter(outcome.output.module).call("f", args)


@pytest.mark.parametrize(
    "op",
    [
        "scf.if %bad { vector.print %x : i32 }",
        "%0 = linalg.div ins(%t, %t : tensor<i32>, tensor<i32>) outs(%t : tensor<i32>) -> tensor<i32>",
    ],
)
def test_a_non_speculatable_op_stays_undefined_in_an_output(op):
    module = dialects.parse(f"func.func @f(%bad: i1, %x: i32, %t: tensor<i32>) {{ {op}\n return }}")
    with pytest.raises(UndefinedBehaviour):
        Interpreter(module, speculating=True).call("f", [POISON, 0, Shaped((), [0])])


def test_an_output_may_gather_across_rows():
    module = dialects.parse("""
    func.func @f(%t: tensor<2x2xi32>, %v: vector<1xi32>, %on: vector<1xi1>, %i: index) -> vector<1xi32> {
      %0 = vector.gather %t[%i, %i][%v], %on, %v : tensor<2x2xi32>, vector<1xi32>, vector<1xi1>, vector<1xi32> into vector<1xi32>
      return %0 : vector<1xi32>
    }""")
    args = [Shaped((2, 2), [5, 6, 7, 8]), Shaped((1,), [3]), Shaped((1,), [-1]), 0]
    assert Interpreter(module, speculating=True).call("f", args) == [Shaped((1,), [8])]


def test_alignment_above_the_element_size_is_unsupported():
    text = """
    func.func @f(%i: index) -> vector<2xi32> {
      %m = memref.alloc() : memref<3xi32>
      %0 = "vector.load"(%m, %i) <{alignment = BYTES : i64}> : (memref<3xi32>, index) -> vector<2xi32>
      return %0 : vector<2xi32>
    }"""
    assert Interpreter(dialects.parse(text.replace("BYTES", "4"))).call("f", [1]) == [Shaped((2,), [UNINITIALIZED] * 2)]
    with pytest.raises(Unsupported, match="alignment"):
        Interpreter(dialects.parse(text.replace("BYTES", "8"))).call("f", [1])


def test_a_resource_is_found_by_its_whole_name():
    module = dialects.parse("""
    func.func @f() -> (tensor<2xi8>, tensor<2xi8>) {
      %0 = arith.constant dense_resource<bias> : tensor<2xi8>
      %1 = arith.constant dense_resource<"last bias"> : tensor<2xi8>
      return %0, %1 : tensor<2xi8>, tensor<2xi8>
    }
    {-# dialect_resources: { builtin: {
      first.bias: "0x010000000102", bias: "0x010000000304", "last bias": "0x010000000506"
    } } #-}""")
    assert Interpreter(module).call("f") == [Shaped((2,), [3, 4]), Shaped((2,), [5, 6])]


def test_running_out_of_fuel_does_not_affect_the_next_call():
    module = dialects.parse("""
    func.func @f(%i: index) -> i8 {
      %t = arith.constant dense<7> : tensor<8000xi8>
      %0 = tensor.extract %t[%i] : tensor<8000xi8>
      return %0 : i8
    }""")
    interpreter = Interpreter(module)
    with pytest.raises(OutOfFuel):
        interpreter.call("f", [0], fuel=100)
    assert interpreter.call("f", [0]) == [7]


def test_recursion_through_deep_regions_ends_in_a_fault():
    nest = "scf.if %yes {" * 300 + "func.call @f(%yes) : (i1) -> ()" + "}" * 300
    with pytest.raises(Unsupported, match="nested too deeply"):
        Interpreter(dialects.parse(f"func.func @f(%yes: i1) {{ {nest} return }}")).call("f", [-1])


def test_reassociable_ops_allow_another_rounding():
    module = dialects.parse("func.func @f(%a: f64) -> f64 { %0 = arith.divf %a, %a : f64 return %0 : f64 }")
    assert may_equal(*Interpreter(module, loose_ops=module.walk()).call("f", [3.0]), 1 - 2.0**-53)
    assert not may_equal(*Interpreter(module).call("f", [3.0]), 1 - 2.0**-53)


def test_a_renumbered_atomic_kind_requires_the_release():
    module = dialects.parse("""
    func.func @f(%a: i32) -> i32 {
      %0 = affine.parallel (%i) = (0) to (2) reduce ("muli") -> i32 { affine.yield %a : i32 }
      %1 = affine.parallel (%i) = (0) to (2) reduce ("andi") -> i32 { affine.yield %0 : i32 }
      return %1 : i32
    }""")
    assert Interpreter(module, has_mlir22_enums=True).call("f", [3]) == [9]
    with pytest.raises(Unsupported, match="release"):
        Interpreter(module).call("f", [3])


def collect_faults(module):
    type = get_function_type(get_public_symbols(module, "func.func")[ENTRY])
    try:
        Observer(module, ComparisonOptions()).call_function(
            ENTRY,
            type,
            [generate_argument(input_type, position, 0) for position, input_type in enumerate(type.inputs)],
            3000,
        )
    except Fault as fault:
        return [fault]
    return []


def test_valid_programs_are_never_reported_as_malformed():
    modules = [generate_program(Choices.from_seed(seed), safe=True) for seed in range(300)]
    assert [repr(fault.__cause__) for module in modules for fault in collect_faults(module) if fault.__cause__] == []


def test_malformed_programs_raise_only_faults():
    malformed_count = 0
    for seed in range(300):
        choices = Choices.from_seed(seed)
        module = generate_program(choices, safe=True)
        ops = get_public_symbols(module, "func.func")[ENTRY].walk()[1:]
        mutated_op, donor_op = choices.pick(ops), choices.pick(ops)
        field = choices.pick(("name", "props", "operands", "regions"))
        if field == "regions":
            mutated_op.regions = []
        else:
            setattr(mutated_op, field, getattr(donor_op, field))
        if mutated_op.name != "func.return" and ops[-1] is not mutated_op:
            malformed_count += sum(fault.reason.startswith("unexpected form") for fault in collect_faults(module))
    assert malformed_count > 30


def test_the_iteration_order_determines_the_result_of_a_race():
    module = dialects.parse("""
    func.func @f() -> index {
      %m = memref.alloca() : memref<index>
      affine.parallel (%i) = (0) to (3) { affine.store %i, %m[] : memref<index> }
      %0 = affine.load %m[] : memref<index>
      return %0 : index
    }""")
    assert [Interpreter(module, order=order).call("f") for order in ("forward", "backward")] == [[2], [0]]
