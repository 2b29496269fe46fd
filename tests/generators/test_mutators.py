import pytest

from fuzzer import dialects
from fuzzer.case import Case, ExitKind, Pipeline, Program
from fuzzer.generators.choices import Choices
from fuzzer.generators.mutators import mutate_program, structure_mutators, text_mutators
from fuzzer.generators.mutators.invalid_mutant_filter import is_invalid_mutant
from fuzzer.generators.mutators.site import MutationSite
from fuzzer.targets import open_target

# Mixes dialects that zerostep defines with dialects that it does not.
SOURCE = """
func.func private @far(i32) -> i32
func.func @mixed(%m: memref<4x8xf32>, %t: tensor<4xi32>, %x: i32, %z: complex<f32>, %i: index) -> (i32, f32) {
  %k = arith.constant 3 : i32
  %table = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %half = arith.constant 0.5 : f32
  %a = spirv.IAdd %x, %k : i32
  %b = spirv.IMul %a, %x : i32
  %c = llvm.udiv exact %b, %k : i32
  %d = func.call @far(%c) : (i32) -> i32
  %sum = arith.addi %t, %table : tensor<4xi32>
  %flipped = memref.transpose %m (i, j) -> (j, i) : memref<4x8xf32> to memref<8x4xf32, strided<[1, 8]>>
  %most = affine.max affine_map<(d) -> (d, 4)>(%i)
  %extents = shape.from_extents %i, %most : index, index
  %r = complex.abs %z : complex<f32>
  %s = scf.for %p = %i to %i step %i iter_args(%acc = %r) -> f32 {
    %v = memref.load %m[%p, %p] : memref<4x8xf32>
    %w = arith.mulf %v, %half : f32
    scf.yield %w : f32
  }
  return %d, %s : i32, f32
}
"""


@pytest.fixture(scope="module")
def target(opt22):
    return open_target(opt22)


@pytest.fixture(scope="module")
def text(target):
    return dialects.generic_text(target.reprint_program(Program(SOURCE), generic=True).module)


def make_donor_getter(text, choices):
    ops = dialects.parse(text).walk()[1:]
    return lambda name: choices.pick([op for op in ops if op.name.startswith(name)] or [None])


def filter_valid(target, texts):
    outcomes = target.run_cases([Case(Program(text), Pipeline()) for text in texts])
    return [text for text, outcome in zip(texts, outcomes, strict=True) if outcome.status is ExitKind.OUTPUT]


@pytest.mark.parametrize("mutation", text_mutators.MUTATIONS, ids=lambda mutation: mutation.__name__)
def test_each_text_mutation_produces_a_valid_mutant(target, text, mutation):
    choices = Choices.from_seed(1)
    assert filter_valid(target, list({mutation(text, choices, "") for _ in range(40)} - {text}))


@pytest.mark.parametrize("mutation", structure_mutators.MUTATIONS, ids=lambda mutation: mutation.__name__)
def test_each_structural_mutation_produces_a_valid_mutant(target, text, mutation):
    choices, mutants = Choices.from_seed(1), set()
    for index in [*range(1, len(dialects.parse(text).walk()))] * 3:
        module = dialects.parse(text)
        op = module.walk()[index]
        mutation(MutationSite(module, op, op.parent, choices, make_donor_getter(text, choices)))
        mutants.add(dialects.generic_text(module))
    assert filter_valid(target, list(mutants - {text}))


def test_most_mutants_are_valid(target, text):
    choices = Choices.from_seed(2)
    mutants = [mutate_program(text, choices, make_donor_getter(text, choices)) for _ in range(200)]
    assert len(set(filter_valid(target, mutants))) > 80


def test_type_replacement_skips_fixed_type_properties():
    text = '%0 = "x.op"(%a) <{width = 3 : i32, sizes = array<i32: 1>}> : (!x.box<4xi32>) -> i32'
    mutants = {text_mutators.replace_element_type(text, Choices.from_seed(seed), "") for seed in range(200)}
    assert '%0 = "x.op"(%a) <{width = 3 : i32, sizes = array<i32: 1>}> : (!x.box<4xi1>) -> i1' in mutants


def test_mutation_is_deterministic(text):
    def generate_mutants():
        choices = Choices.from_seed(3)
        return [mutate_program(text, choices, make_donor_getter(text, choices)) for _ in range(30)]

    assert generate_mutants() == generate_mutants()


def collect_mutants(mutation, text):
    return {mutation(text, Choices.from_seed(seed), "") for seed in range(300)}


def test_constant_is_wrapped_to_its_new_type():
    text = '%0 = "arith.constant"() <{value = 1000 : i32}> : () -> i32'
    assert text.replace("1000", "-24").replace("i32", "i8") in collect_mutants(text_mutators.replace_element_type, text)


def test_cast_operand_and_result_are_lifted_together():
    mutants = collect_mutants(text_mutators.lift_scalar, '%0 = "x.widen"(%a) : (i8) -> i32\n')
    assert '%0 = "x.widen"(%a) : (vector<3xi8>) -> vector<3xi32>\n' in mutants
    assert all(mutant.count("<") == 2 for mutant in mutants)


def test_list_mutation_does_not_split_items():
    mutants = collect_mutants(text_mutators.mutate_list, '"x.op"() <{items = [#x.pair<a, b>, #x.one]}> : () -> ()')
    assert '"x.op"() <{items = [#x.one, #x.pair<a, b>]}> : () -> ()' in mutants
    assert all(mutant.count("#x.pair<a") == mutant.count("b>") for mutant in mutants)


@pytest.mark.parametrize(
    ("invalid", "valid"),
    [
        ('"x.op"() : () -> vector<0xi8>', '"x.op"() : () -> tensor<0xi8>'),
        ('"x.op"() : () -> tensor<2x[4]xi8>', '"x.op"() : () -> vector<2x[4]xi8>'),
        ('"x.op"() {a = dense<1> : tensor<2xf32>} : () -> ()', '"x.op"() {a = dense<1> : tensor<2xi32>} : () -> ()'),
        ('"tensor.empty"() : () -> tensor<2x?xi8>', '"tensor.empty"() : () -> tensor<2x0xindex>'),
    ],
)
def test_invalid_mutant_filter_agrees_with_the_compiler(target, invalid, valid):
    assert (is_invalid_mutant(invalid), is_invalid_mutant(valid)) == (True, False)
    cast = "builtin.unrealized_conversion_cast"
    invalid, valid = (text.replace("x.op", cast).replace("-> ()", "-> i1") for text in (invalid, valid))
    assert filter_valid(target, [invalid, valid]) == [valid]
