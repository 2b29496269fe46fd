"""These inputs would take hours if any step were quadratic, so the tests assert no timings."""

import pytest

from fuzzer.dialects import custom_text, generic_text, parse, verify
from fuzzer.ir.attribute_parser import MAX_RANK, parse_attribute, parse_type
from fuzzer.ir.scanner import MAX_INTEGER_BITS, MAX_NESTING, ParseError


def make_nested_regions(depth):
    return "%c = arith.constant true\n" + "scf.if %c {\n" * depth + "}\n" * depth


def test_regions_nested_near_the_limit_round_trip():
    module = parse(make_nested_regions(MAX_NESTING - 5))
    verify(module)
    assert custom_text(parse(generic_text(module.clone()))) == custom_text(module)


def test_long_affine_sum_parses():
    text = f"affine_map<(d0) -> ({' + '.join(['d0'] * MAX_NESTING)})>"
    assert str(parse_attribute(text)) == text


@pytest.mark.parametrize(
    "text",
    [
        make_nested_regions(100_000),
        "#a = " + "[" * 100_000,
        "!t = " + "tuple<" * 100_000,
        "#a = affine_map<(i) -> (" + "-(" * 100_000,
        "#a = affine_map<(i) -> (" + "(" * 100 + "i" + (" + i" * 100 + ")") * 100 + ")>",
    ],
    ids=["regions", "arrays", "types", "signs", "sums"],
)
def test_nesting_over_the_limit_is_rejected(text):
    with pytest.raises(ParseError, match=f"more than {MAX_NESTING} levels"):
        parse(text)


def test_nested_aliases_do_not_expand_exponentially():
    aliases = "#a0 = [1]\n" + "".join(f"#a{n + 1} = [#a{n}, #a{n}]\n" for n in range(60))
    assert len(generic_text(parse(aliases + '"x.y"() {a = #a60} : () -> ()'))) < 100_000


@pytest.mark.parametrize(("opening", "closing"), [("[", "]"), ("{a = ", "}"), ("tuple<", ">"), ("(", ") -> i1")])
def test_attributes_and_types_nest_up_to_the_limit(opening, closing):
    text = opening * MAX_NESTING + "i1" + closing * MAX_NESTING
    assert str(parse_attribute(text)) == text


def test_locations_nest_without_limit():
    location = "loc(" + '"a"(' * 20_000 + "unknown" + ")" * 20_001
    assert parse(f'"x.y"() : () -> () {location}').body.ops[0].location == location


def test_rank_is_limited():
    assert parse_type(f"tensor<{'1x' * MAX_RANK}i8>").rank == MAX_RANK
    with pytest.raises(ParseError, match=f"more than {MAX_RANK} dimensions"):
        parse_type(f"tensor<{'1x' * (MAX_RANK + 1)}i8>")


@pytest.mark.parametrize("format_integer", [str, hex])
def test_integer_width_is_limited(format_integer):
    largest = 2**MAX_INTEGER_BITS - 1
    assert str(parse_attribute(f"{format_integer(largest)} : i20000")) == f"{largest} : i20000"
    for literal in (format_integer(largest + 1), format_integer(9) + "9" * 100_000):
        with pytest.raises(ParseError, match="more than 12,000 bits"):
            parse_attribute(f"{literal} : i20000")


LONG_TYPE = f"!x.struct<{'i32, ' * 1000}i8>"


def test_long_dialect_alias_is_printed_once():
    aliases = f"!s = {LONG_TYPE}\n#s = #{LONG_TYPE[1:]}\n"
    text = generic_text(parse(aliases + '"x.y"() {a = #s} : () -> !s\n' * 100))
    assert text.startswith(aliases)
    assert (text.count("x.struct"), text.count("{a = #s} : () -> !s")) == (2, 100)


@pytest.mark.parametrize(
    "type_text", ["!t", "tensor<2x!s>", f"tensor<2x{LONG_TYPE}>"], ids=["alias", "element", "inline"]
)
def test_long_type_is_equal_with_and_without_aliases(type_text):
    prefix = f'!s = {LONG_TYPE}\n!t = tensor<2x!s>\n%0 = "x.make"() : () -> !t\n'
    make, use = parse(prefix + f'"x.use"(%0) : ({type_text}) -> ()').body.ops
    assert use.operands == make.results


def test_alias_expansion_over_the_limit_is_rejected():
    alias = f'#w = dense<"0x{"00" * (1 << 19)}"> : tensor<{1 << 19}xi8>\n'
    use = '"x.y"() {a = #w} : () -> ()\n'
    assert len(parse(alias + use * 250).body.ops) == 250
    with pytest.raises(ParseError, match="aliases add more than 256 MB"):
        parse(alias + use * 260)


def test_unterminated_string_is_scanned_once():
    body = '\\"' * 1_000_000
    op = parse(f'#a = 1\n"x.y"() {{a = #x.y<"{body}\n#a>}} : () -> ()').body.ops[0]
    assert str(op.attrs["a"]) == f'#x.y<"{body}\n1 : i64>'
