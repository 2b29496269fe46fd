import subprocess

import pytest

from fuzzer.dialects import generic_text, parse
from fuzzer.ir.queries import collect_op_names, collect_symbol_references, scan_op_names

PROGRAM = """
func.func @f(%c: i1) {
  %0:2 = "x.pair"() {note = "a.b"} : () -> (i1, i1) loc("not.an_op"("a.c":1:2))
  scf.if %c { "x.y-z"() ({ "x.inner"() : () -> () }) : () -> () }
  return
}"""
OP_NAMES = ["builtin.module", "func.func", "x.pair", "scf.if", "x.y-z", "x.inner", "scf.yield", "func.return"]


def test_op_names_are_equal_in_ir_and_in_generic_text(opt22):
    flags = ["--allow-unregistered-dialect", "--mlir-print-op-generic", "--mlir-print-debuginfo"]
    mlir_text = subprocess.run([opt22, *flags], input=PROGRAM, capture_output=True, text=True, check=True).stdout
    module = parse(PROGRAM)
    assert collect_op_names(module) == scan_op_names(generic_text(module)) == scan_op_names(mlir_text) == OP_NAMES


@pytest.mark.parametrize(
    ("dictionaries", "expected"),
    [
        ("", []),
        ("<{callee = @f}> {other = @f}", ["f", "f"]),
        ('{a = @outer::@"in ner"}', ["outer", "in ner"]),
        ("{a = [1, {b = [@deep]}]}", ["deep"]),
        ('{a = #x.y<@first, "@text", @"se\\"cond">, t = !x.ref<@third>}', ["first", 'se\\"cond', "third"]),
        ('{a = "user@host", b = ["@text"], "@key"}', []),
    ],
)
def test_symbol_references_exclude_strings_and_nested_ops(dictionaries, expected):
    props, _, attrs = dictionaries.rpartition("}> ")
    region = '({ "x.inner"() {a = @nested} : () -> () })'
    (op,) = parse(f'"x.y"() {props and props + "}>"} {region} {attrs} : () -> ()').body.ops
    assert collect_symbol_references(op) == expected
