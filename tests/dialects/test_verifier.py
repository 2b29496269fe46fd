import contextlib
import random
from pathlib import Path

import pytest

from fuzzer import dialects
from fuzzer.ir import types
from fuzzer.ir.core import Value
from fuzzer.ir.verifier import VerifyError

ARGUMENTS = "%c: i1, %n: index, %a: i8, %x: f32, %m: memref<4xf32>, %t: tensor<4xf32>, %v: vector<4xf32>"
PACK = "%e = tensor.empty(%n, %n) : tensor<?x?xf32>\nlinalg.pack %t inner_dims_pos = [0] inner_tiles = [{}] into %e : tensor<4xf32> -> tensor<?x?xf32>"

ACCEPTED = [
    "%0 = index.constant 0\nscf.for %i = %n to %n step %0 {}",
    "return\n^dead:\n%0 = arith.addi %1, %0 : i8\n%1 = arith.addi %0, %0 : i8",
    "cf.br ^late\n^dead:\narith.addi %0, %0 : i8\nreturn\n^late:\n%0 = arith.addi %a, %a : i8",
    '"x.graph"() ({ %0 = arith.addi %1, %1 : i8\n%1 = arith.addi %0, %0 : i8 }) : () -> ()',
    '"x.jump"()[^next] : () -> ()\n^next:',
    "scf.for %i = %n to %n step %n { %0 = affine.apply affine_map<(i) -> (i)>(%i) }",
    "scf.for %i = %n to %n step %n { %0 = arith.addi %n, %n : index\naffine.load %m[%0] : memref<4xf32> }",
    "affine.for %i = 0 to 4 { %0 = affine.apply affine_map<(i) -> (i)>(%i)\naffine.load %m[%0] : memref<4xf32> }",
    '"memref.alloca"() : () -> memref<f32>',
    "arith.constant 255 : i8",
    "%0 = ub.poison : vector<1x3xf32>\nvector.insert %v, %0 [0] : vector<4xf32> into vector<1x3xf32>",
]
REJECTED = {
    "%0 = arith.addi %0, %0 : i8": "does not dominate",
    "cf.cond_br %c, ^l, ^r\n^l:\n%0 = arith.addi %a, %a : i8\ncf.br ^r\n^r:\narith.addi %0, %0 : i8": "does not dominate",
    "return\n^dead:\nscf.if %c { arith.addi %0, %0 : i8 }\n%0 = arith.addi %a, %a : i8": "does not dominate",
    "return": "must be the last",
    "cf.br ^empty\n^empty:\n^last:": "empty block",
    "cf.br ^open\n^open:\nindex.sizeof\n^last:": "not a terminator",
    "cf.br ^next(%a : i8)\n^next(%b: i1):": "passes other types",
    "return %a : i8\n^last:": "other types than its function returns",
    "call @missing() : () -> ()": "not a function",
    "call @f() : () -> ()": "uses @f as",
    "memref.get_global @f : memref<f32>": "not a global",
    "return }\nfunc.func @f() {": "a second time",
    "return }\nfunc.func @declared()\nfunc.func @g() {": "cannot be public",
    "arith.constant dense<[1, 2]> : tensor<3xi8>": "do not fill",
    "arith.addi %x, %x : f32": "of kind 'ints'",
    "arith.extsi %a : i8 to i8": "cannot cast",
    '"arith.cmpi"(%a, %a) : (i8, i8) -> i1': "needs the property",
    "scf.if %c -> i8 { scf.yield %a : i8 }": "needs every region",
    "scf.for %i = %n to %n step %n iter_args(%s = %a) -> i8 { scf.yield %x : f32 }": "yields other types",
    "%0 = index.constant 0\nscf.parallel (%i) = (%n) to (%n) step (%0) {}": "positive",
    "scf.for %i = %n to %n step %n { affine.load %m[%i] : memref<4xf32> }": "not a valid dimension",
    "affine.for %i = 0 to 4 { affine.for %j = 0 to %i {} }": "not a valid dimension",
    "affine.for %i = 0 to 4 { affine.apply affine_map<()[s] -> (s)>()[%i] }": "not a valid dimension",
    "memref.load %m[] : memref<4xf32>": "needs 1 indices",
    "memref.subview %m[1] [2] [1] : memref<4xf32> to memref<2xf32>": "layout",
    "tensor.extract_slice %t[3] [2] [1] : tensor<4xf32> to tensor<2xf32>": "out of bounds",
    "tensor.empty() : tensor<?xf32>": "dynamic sizes",
    "vector.extract %v[4] : f32 from vector<4xf32>": "out of bounds",
    "linalg.copy ins(%t : tensor<4xf32>) outs(%m : memref<4xf32>)": "cannot mix",
    "vector.interleave %v, %v : vector<4xf32> -> vector<4xf32>": "twice the other",
    "tosa.reverse %t {axis = 1 : i32} : (tensor<4xf32>) -> tensor<4xf32>": "an axis",
    PACK.format(0): "size zero",
}


def make_program(body):
    return f"func.func @f({ARGUMENTS}) {{\n{body}\nreturn\n}}"


def test_mlir_accepts_and_rejects_the_same_programs(print_with_mlir):
    bodies = [*ACCEPTED, *REJECTED]
    accepted = [
        body for body, output in zip(bodies, print_with_mlir(*map(make_program, bodies)), strict=True) if output
    ]
    assert accepted == ACCEPTED


@pytest.mark.parametrize("body", [*ACCEPTED, "%0 = index.constant 0\n" + PACK.format("%0")])
def test_valid_program_is_accepted(body):
    assert dialects.verify(dialects.parse(make_program(body))) is None


@pytest.mark.parametrize("body", REJECTED)
def test_invalid_program_is_rejected(body):
    module = dialects.parse(make_program(body))
    with pytest.raises(VerifyError, match=REJECTED[body]):
        dialects.verify(module)


def test_an_unknown_op_may_be_an_affine_scope():
    body = '"x.scope"() ({ ^bb0(%i: index): affine.load %m[symbol(%i)] : memref<4xf32> }) : () -> ()'
    assert dialects.verify(dialects.parse(make_program(body))) is None


def test_function_is_isolated_from_above():
    module = dialects.parse("%n = index.sizeof\nfunc.func @f(%m: index) -> index { return %m : index }")
    outside, function = module.body.ops
    function.body.ops[0].operands = [outside.result]
    with pytest.raises(VerifyError, match="out of its reach"):
        dialects.verify(module)


def test_verify_error_has_location():
    text = make_program("  arith.extsi %a : i8 to i4")
    with pytest.raises(VerifyError) as raised:
        dialects.verify(dialects.parse(text))
    assert str(raised.value.located(text, "a b.mlir")) == "a b.mlir:2:3: 'arith.extsi' cannot cast i8 to i4"


@pytest.mark.parametrize(
    "path", sorted((Path(__file__).parent / "programs").glob("*.mlir")), ids=lambda path: path.stem
)
def test_corrupted_op_raises_verify_error_and_still_prints(path):
    original, rng, rejected_count = dialects.parse(path.read_text(encoding="utf-8")), random.Random(0), 0
    attributes = [attribute for op in original.walk() for attribute in op.props.values()]
    value_types = [value.type for op in original.walk() for value in op.results] + [
        types.NONE,
        types.get_tensor_type(None, types.I8),
    ]
    for _ in range(200):
        module = original.clone()
        op = rng.choice(module.walk()[1:])
        blocks = [block for region in op.regions for block in region.blocks]
        lists = [op.operands, op.results, op.regions, op.successors, *[region.blocks for region in op.regions]]
        target = rng.choice(
            [
                container
                for container in [op.props, *lists, *[b.args for b in blocks], *[b.ops for b in blocks]]
                if container
            ]
            or [[0]]
        )
        if target is op.props:
            op.props[rng.choice(list(op.props))] = rng.choice(attributes)
        elif isinstance(item := rng.choice(target), Value) and rng.random() < 0.6:
            item.type = rng.choice(value_types)
        else:
            target.remove(item)
        rejected_count += 1
        with contextlib.suppress(VerifyError):
            dialects.verify(module)
            rejected_count -= 1
        assert dialects.custom_text(module).startswith("module")
    assert rejected_count > 100
