import subprocess

import pytest

from fuzzer.dialects import custom_text, generic_text, parse
from fuzzer.ir.attribute_parser import parse_attribute, parse_type
from fuzzer.ir.scanner import ParseError

UNKNOWN_DIALECT = """\
// Licence: © Zoë
#there = loc("c.c":7:8)
#map = affine_map<(d0)[s0] -> (d0 * 2 - s0 mod 3)>
#pair = [#map, {inner = #x.y<"a>b", (i32) -> i1>}]
!box = !x.box<tensor<4x?xf32>, [1]>
%0:2 = "x.make"() <{kind = #pair}> {name = "naïve // no comment", "odd key", w = dense_resource<w> : tensor<1xi8>} : () -> (!box, i0) loc(#here)
"x.use"(%0#1, %0#0) ({
^bb0(%a: vector<[2]x3xf8E4M3FN> loc("a.c":1:2)):
  %1 = "x.one"(%a) {n = array<i1: true>, f = 0x7FC0 : bf16, s = @a::@"b c"} : (vector<[2]x3xf8E4M3FN>) -> tuple<>
  "x.jump"(%1)[^bb1] : (tuple<>) -> () loc(fused[#there, "b.c":3:4])
^bb1:  // pred: ^bb0
  "x.end"() {set = affine_set<(i) : (i <= 4)>, z = dense<(1.0, 2.0)> : tensor<1xcomplex<f32>>} : () -> ()
}, {}) : (i0, !box) -> ()
#here = loc("a.c":5:6)
{-#
  dialect_resources: { builtin: { w: "0x0100000007" } }
#-}
"""


def test_unknown_dialect_round_trips_through_mlir(opt22):
    def run_opt(text):
        command = [opt22, "--allow-unregistered-dialect", "--mlir-print-op-generic"]
        return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout

    module = parse(UNKNOWN_DIALECT)
    assert run_opt(generic_text(module)) == run_opt(custom_text(module)) == run_opt(UNKNOWN_DIALECT)
    assert 'loc("a.c":5:6)' in generic_text(module)


@pytest.mark.parametrize(
    "text",
    [
        UNKNOWN_DIALECT.replace("\n", "\r\n"),
        UNKNOWN_DIALECT.replace("\n", "\r"),
        "\ufeff" + UNKNOWN_DIALECT,
        UNKNOWN_DIALECT.replace("  ", "\t"),
    ],
    ids=["crlf", "cr", "bom", "tabs"],
)
def test_line_endings_tabs_and_byte_order_mark_are_ignored(text):
    assert generic_text(parse(text)).split() == generic_text(parse(UNKNOWN_DIALECT)).split()


def test_aliases_are_resolved_per_file():
    body = 'module {\n  %0 = "x.y"() {a = #a} : () -> !t\n  %1 = "x.y"() {a = #a} : () -> !t\n}'
    for number, type in [(1, "i8"), (2, "tensor<2xf32>"), (1, "i8")]:
        ops = parse(f"#a = {number}\n!t = {type}\n{body}").body.ops
        assert [(op.attrs["a"].value, op.result.type) for op in ops] == [(number, type)] * 2
    with pytest.raises(ParseError, match="'#a' is not defined"):
        parse(body)


def test_alias_name_can_contain_a_hyphen():
    op = parse('#a = 1\n#a-b = "two"\n"x.y"() {v = #x.y<#a-b>} : () -> ()').body.ops[0]
    assert str(op.attrs["v"]) == '#x.y<"two">'


def test_comments_in_a_dense_constant_are_dropped():
    assert parse_attribute('dense<[1, // a -> b, "c\n 2] // end\n> : tensor<2xi8>').decode_values() == [1, 2]
    assert parse_attribute('dense<["a//b", // c\n"d"]> : tensor<2x!x.s>').body == '["a//b", \n"d"]'


@pytest.mark.parametrize("text", ["strided<[1,@ 2]>", "array<f32: 1.0,@ 2.0>", 'loc(fused["a//b",@ "c"])'])
def test_comments_in_a_builtin_attribute_are_dropped(text):
    commented, plain = (str(parse_attribute(text.replace("@", comment))) for comment in (' // 1) "a > b\n', ""))
    assert commented.split() == plain.split()


def test_slashes_in_a_dialect_attribute_are_not_a_comment():
    assert str(parse_attribute("#x.url<a://b>")) == "#x.url<a://b>"


def test_ops_from_identical_lines_do_not_share_dictionaries():
    first, second = parse('module {\n"x.y"() <{a}> {b} : () -> ()\n"x.y"() <{a}> {b} : () -> ()\n}').body.ops
    first.props.clear()
    first.attrs.clear()
    assert (list(second.props), list(second.attrs)) == (["a"], ["b"])


@pytest.mark.parametrize(
    "type_text",
    ["memref< 2 x f32 , 0>", "memref<2xf32, affine_map<(i) -> (i)>>", "memref<2xf32, affine_map<(i)[n] -> (i)>>"],
)
def test_type_text_is_canonical(type_text):
    assert parse_type(type_text) == "memref<2xf32>"


PREFIX = 'module {\n  %0 = "x.a"() : () -> i8\n  %1 = "x.b"(%0) : (i8) -> i1\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PREFIX + '  %2 = "x.b"(%9) : (i8) -> i1\n}', "4:14: '%9' is not defined"),
        (PREFIX + '  %2 = "x.b"(%1) : (i8) -> i1\n}', "4:14: '%1' has type i1, but is used as i8"),
        (PREFIX + '  %1 = "x.b"(%0) : (i8) -> i1\n}', "4:3: '%1' is defined twice"),
        (PREFIX + '  %2 = "x.b"() : (i8) -> i1\n}', "4:8: 'x.b' has 0 operands and 1 types"),
        (PREFIX, "4:1: expected an operation, found the end of the input"),
        (
            "\n  gpu.barrier",
            "2:3: the custom syntax of 'gpu.barrier' is not known; print it with --mlir-print-op-generic",
        ),
        ('"x.y"()[^gone] : () -> ()', "1:9: the block '^gone' is not defined"),
        ('"x.y"() {a = #x.y<(} : () -', "1:18: this '<' is never closed"),
        ("#a = dense<[1, // 2]> : tensor<2xi8>", "1:11: this '<' is never closed"),
        ("#a = dense<// one\n1 ->> : tensor<i8>", "1:11: these are not the elements of a constant"),
        ("#a = dense<// one\n1 - > : tensor<i8>", "1:11: these are not the elements of a constant"),
        ("arith.constant 256 : i8", "1:16: this integer is out of range for i8"),
        ("#a = array<i32: 1, 4294967296>", "1:6: this integer is out of range for i32"),
        ("!t = tensor<9223372036854775808xi8>", "1:13: this integer does not fit in 64 bits"),
        ("affine.for %i = 0 to 99999999999999999999 {}", "1:22: this integer does not fit in 64 bits"),
        ("linalg.yield %a", "1:14: there are 1 values and 0 types"),
        ("%0 = arith.cmpi less, %a, %a : i8", "1:17: expected one of eq, ne,"),
    ],
)
def test_parse_error_has_location_and_cause(text, message):
    with pytest.raises(ParseError) as raised:
        parse(text, "in.mlir")
    assert str(raised.value).startswith(f"in.mlir:{message}")
