"""Mutations of generic-form text.

A type has the same text at every occurrence, including inside opaque types and attributes, so a textual replacement
changes it consistently even in unknown dialects.
"""

import re
from collections.abc import Callable

from fuzzer.generators.choices import Choices
from fuzzer.generators.edges import wrap_integer
from fuzzer.generators.forms import split_at_commas

_NUMBERS = (
    *("0",) * 6,
    *("1", "1", "-1", "-1", "-1", "2", "3", "-2", "7", "64", "65", "255", "1000"),
    *("2147483647", "-2147483648", "4294967296", "9223372036854775807", "-9223372036854775808"),
)
_FLOATS = ("0.0", "-0.0", "1.0", "-1.0", "0.5", "1.0e+30", "1.0e-40")
_INTEGER_TYPES = ("i0", "i1", "i1", "i2", "i4", "i7", "i8", "i16", "i32", "i64", "i65", "i128", "index", "index")
_SIGNED_TYPES = ("ui8", "si32", "ui64", "ui1")
_FLOAT_TYPES = ("f16", "bf16", "f32", "f64", "f80", "f128", "tf32", "f8E5M2", "f8E4M3FN", "f4E2M1FN", "f8E8M0FNU")
_COMPOUND_TYPES = ("complex<f32>", "complex<i8>", "vector<2xf32>", "vector<i1>", "memref<f32>", "!llvm.ptr", "tuple<>")
_ELEMENTS = _INTEGER_TYPES + _SIGNED_TYPES + _FLOAT_TYPES + _COMPOUND_TYPES
_EXTENTS = ("0x", "0x", "1x", "1x", "?x", "?x", "3x", "", "2x2x", "[4]x", "4294967296x")
_CONTAINERS = (
    *("vector<{}>", "vector<1x{}>", "vector<3x{}>", "vector<2x2x{}>", "vector<[4]x{}>", "vector<2x[2]x{}>"),
    *("tensor<{}>", "tensor<0x{}>", "tensor<4x{}>", "tensor<?x{}>", "tensor<*x{}>"),
)
_MEMORY_SPACES = ("1", "3", "-1", '"far"', "#gpu.address_space<workgroup>", "#spirv.storage_class<StorageBuffer>")
_SAMPLED_LINE_COUNT = 3  # Tried before a full-text search, which is slower than the rest of a mutation.

_NUMBER = re.compile(r"(?<=[ \[(<])-?\d{1,40}+(?![\w.]|\]x)")
_WIDTH = re.compile(r"[^:]*: (?:\w+<[^>]*x)?[su]?i(\d+)")
_IN_TYPE = re.compile(r"(?:memref|tensor|![\w.]+)<(?:[^<>]|<[^<>]*>)*(?:<[^<>]*)?$")
_FLOAT = re.compile(r"(?<![\w.])-?\d+\.\d+(?:e[-+]\d+)?")
_SCALAR = re.compile(r"(?<![\w.])(?<!array<)(?<!\d : )(?:[\d?]+x|(?<=[\]*])x)*+([su]?i\d+|index|b?f\d+)\b")
_SCALAR_SIGNATURE = re.compile(r" : \((\w+)(?:, \w+)?\) -> (\w+)$", re.MULTILINE)
_EXTENT = re.compile(r"(?<=[<x])(?:\d+|\?)x")
_SHAPED = re.compile(r"\b(tensor|memref|vector)<((?:(?:\d+|\?|\[\d+\])x)*+)(\w+|complex<\w+>)>")
_LIST = re.compile(r"(?<!Sizes = )array<\w+(: [^>]*)>|(?<== )\[([^\[\]]+)\]|-> \(([^()]*)\)>")
_ELEMENTS_OF_CONSTANT = re.compile(r"dense<([^>]*)> : (\w+<[^>]*>)")
_DENSE_VALUE = re.compile(r"values? = (dense<[^>]*>)")
_SEGMENTS = re.compile(r"SegmentSizes = array<[^>]*$")


def _pick_match(pattern: re.Pattern[str], text: str, choices: Choices, op_name: str) -> re.Match[str] | None:
    """Pick a match of `pattern`, usually on the line of an op named `op_name` if there is one."""
    offsets = [choices.draw(len(text) + 1) for _ in range(_SAMPLED_LINE_COUNT)]
    if op_name and choices.draw_bool(0.7) and (name := f'"{op_name}"') in text:
        offsets.insert(0, max(text.find(name, offsets[0]), text.find(name)))
    for offset in offsets:
        end = text.find("\n", offset)
        if matches := list(pattern.finditer(text, text.rfind("\n", 0, offset) + 1, end if end >= 0 else len(text))):
            return choices.pick(matches)
    matches = list(pattern.finditer(text))
    return choices.pick(matches) if matches else None


def _pick_scalar_type(text: str, choices: Choices, op_name: str) -> str:
    """Pick a scalar type of the program, or "". `index` and `i1` are rarely picked: most ops allow no substitute."""
    for _ in range(2):
        match = _pick_match(_SCALAR, text, choices, op_name)
        if match and (match[1] not in ("index", "i1") or choices.draw_bool(0.15)):
            return match[1]
    return ""


def _replace_match(text: str, match: re.Match[str], new: str, group: int = 0) -> str:
    return text[: match.start(group)] + new + text[match.end(group) :]


def _change_types(text: str, change: Callable[[str], str]) -> str:
    """Apply `change` to `text`. A dense constant whose type changes becomes a splat, which fits any shape."""

    def make_splat(constant: re.Match[str]) -> str:
        if change(constant[2]) == constant[2]:
            return constant[0]
        is_float = "f" in change(constant[2]).partition("<")[2]
        return f"dense<{'1.0' if is_float else '0' if constant[1] in ('0', 'false') else '1'}> : {constant[2]}"

    return change(_ELEMENTS_OF_CONSTANT.sub(make_splat, text) if "dense<" in text else text)


def replace_integer(text: str, choices: Choices, op_name: str) -> str:
    match = _pick_match(_NUMBER, text, choices, op_name)
    if not match or _SEGMENTS.search(text, max(0, match.start() - 60), match.start()):
        return text
    number = int(match[0]) + choices.pick((-1, 1)) if choices.draw_bool(0.15) else int(choices.pick(_NUMBERS))
    line = text[text.rfind("\n", 0, match.start()) + 1 : match.start()]
    if enclosing_type := _IN_TYPE.search(line):  # Replace every occurrence of the type.
        return text.replace(enclosing_type[0] + match[0], f"{enclosing_type[0]}{number}")
    width = re.search(r"array<i(\d+)[^>]*$", line) or _WIDTH.match(text, match.end())
    limit = 1 << int(width[1] if width else 64) >> 1
    return _replace_match(text, match, str(max(-limit, min(number, max(limit - 1, 0)))))


def replace_float(text: str, choices: Choices, op_name: str) -> str:
    match = _pick_match(_FLOAT, text, choices, op_name)
    return _replace_match(text, match, choices.pick(_FLOATS)) if match else text


def _convert_literal(literal: str, old: str, new: str) -> str:
    """Convert `literal` from type `old` to type `new`, keeping its value if that is certain to fit."""
    if "f" in new:
        return literal if "." in literal else "1.0"
    width = re.fullmatch(r"[su]?i(\d+)", new)
    number = int(literal) if "f" not in old and re.fullmatch(r"-?\d{1,40}", literal) else 1
    return str(wrap_integer(number, int(width[1]) if width else 64))


def replace_element_type(text: str, choices: Choices, op_name: str) -> str:
    old = _pick_scalar_type(text, choices, op_name)
    if not old:
        return text
    new = choices.pick(_ELEMENTS if choices.draw_bool(0.3) else _FLOAT_TYPES if "f" in old else _INTEGER_TYPES)
    # Properties such as `predicate = 2 : i64` have a fixed type; the values of constants follow the change.
    pattern = re.compile(rf"value = (\S+) : {old}\b|array<\w+|\d : {old}\b|({old}(?<![a-wyz#]{old})\b(?!\.))")

    def replace_type(match: re.Match[str]) -> str:
        if match[1]:
            return f"value = {_convert_literal(match[1], old, new)} : {new}"
        return new if match[2] else match[0]

    return _change_types(_add_boolean_types(text, old), lambda part: pattern.sub(replace_type, part))


def _add_boolean_types(text: str, old_type: str) -> str:
    """Give `true` and `false` an explicit type, so that a replacement of `i1` applies to them."""
    if old_type != "i1":
        return text
    return text.replace("value = true", "value = 1 : i1").replace("value = false", "value = 0 : i1")


def lift_scalar(text: str, choices: Choices, op_name: str) -> str:
    """Replace a scalar type by a vector or tensor. Elementwise ops accept those, but their lowerings often do not."""
    chosen, container = _pick_scalar_type(text, choices, op_name), choices.pick(_CONTAINERS)
    # A value that is read from or written to a container must remain a scalar.
    if not chosen or re.search(rf" : (?=\(.*x{chosen}>).*[ (]{chosen}\b", text):
        return text
    lifted = {chosen: None}
    for pair in _SCALAR_SIGNATURE.findall(text):  # A cast or comparison has equal operand and result shapes.
        if not lifted.keys().isdisjoint(pair):
            lifted |= dict.fromkeys(pair)
    for old in lifted:
        new = container.format(old)
        text = re.sub(rf"value = (\S+) : {old}\b", rf"value = dense<\1> : {new}", _add_boolean_types(text, old))
        text = re.sub(rf"{old}\b(?:(?<=[ (]{old})(?<!\d : {old})|(?<=%arg\d: {old}))", new, text)
    return text


def replace_extent(text: str, choices: Choices, op_name: str) -> str:
    match = _pick_match(_EXTENT, text, choices, op_name)
    if not match:
        return text
    pattern, new = re.compile(f"(?<=[<x]){re.escape(match[0])}"), choices.pick(_EXTENTS)
    if new in ("0x", "?x", "[4]x"):  # Only vectors can be scalable, and they cannot be empty or dynamic.
        kinds = "vector" if new == "[4]x" else "tensor|memref"
        shapes = re.compile(rf"(?:{kinds})<[\d?x]*")
        return _change_types(text, lambda part: shapes.sub(lambda shape: pattern.sub(new, shape[0]), part))
    text = _change_types(text, lambda part: pattern.sub(new, part))
    if new[:-1].isdigit() and match[0] != "?x" and choices.draw_bool(0.5):  # Sizes in attributes repeat the extents.
        text = re.sub(rf"(?<=[ \[]){match[0][:-1]}(?=[,>\]]| :)", new[:-1], text)
    return text


def replace_shaped_type(text: str, choices: Choices, op_name: str) -> str:
    match = _pick_match(_SHAPED, text, choices, op_name)
    if not match:
        return text
    kind, shape, element = match.groups()
    rank = shape.count("x")
    variants = [
        f"{kind}<{element}>",
        f"{kind}<{choices.pick(_EXTENTS)}{shape}{element}>",
        f"{kind}<{shape}{choices.pick(_ELEMENTS)}>",
        f"{kind}<{'1x' * rank}{element}>",
        f"{choices.pick(('tensor', 'memref', 'vector'))}<{shape}{element}>",
    ]
    if kind == "vector":
        variants.append(re.sub(r"(\d+)x(?=\D[^x]*$)", r"[\1]x", match[0]))
    else:
        variants += [f"{kind}<{extents}{element}>" for extents in ("*x", "?x" * rank, "0x" * rank)]
        extra = _draw_layout_or_space(choices, rank) if kind == "memref" else _draw_encoding(choices, rank)
        variants += [f"{kind}<{shape}{element}, {extra}>"] * 3
    new = choices.pick(variants)
    return _change_types(text, lambda part: part.replace(match[0], new))


def _draw_layout_or_space(choices: Choices, rank: int) -> str:
    dims = [f"d{i}" for i in range(rank)]
    strides = ", ".join(choices.pick(("?", "1", "-1", "2", "1")) for _ in dims)
    results = [choices.pick(("{}", "{} floordiv 2", "{} mod 2", "{} + s0", "0")).format(dim) for dim in dims]
    symbols = "[s0]" if any("s0" in result for result in results) else ""
    affine_map = f"affine_map<({', '.join(dims)}){symbols} -> ({', '.join(choices.shuffle(results))})>"
    strided = f"strided<[{strides}], offset: {choices.pick('?03')}>"
    return choices.pick((strided, affine_map, choices.pick(_MEMORY_SPACES)))


def _draw_encoding(choices: Choices, rank: int) -> str:
    if not rank or choices.draw_bool(0.3):
        return '"encoded"'
    dims = [f"d{i}" for i in range(rank)]
    levels = ", ".join(f"{dim} : {choices.pick(('dense', 'compressed'))}" for dim in choices.shuffle(dims))
    return f"#sparse_tensor.encoding<{{ map = ({', '.join(dims)}) -> ({levels}) }}>"


def mutate_list(text: str, choices: Choices, op_name: str) -> str:
    """Empty, shorten, lengthen or reorder an array, or the results of an affine map."""
    match = _pick_match(_LIST, text, choices, op_name)
    if not match or not match.lastindex:
        return text
    items = split_at_commas(match[match.lastindex].removeprefix(": "))
    items = choices.pick(([], items[1:], items[:-1], items + items[-1:], items[::-1], items[:1] * len(items)))
    prefix = ": " if items and match.lastindex == 1 else ""
    return _replace_match(text, match, prefix + ", ".join(items), match.lastindex)


def elide_constant(text: str, choices: Choices, op_name: str) -> str:
    match = _pick_match(_DENSE_VALUE, text, choices, op_name)
    return _replace_match(text, match, choices.pick(("dense_resource<__elided__>", "sparse<>")), 1) if match else text


MUTATIONS: dict[Callable[[str, Choices, str], str], float] = {
    replace_integer: 10,
    replace_float: 0.5,
    replace_element_type: 8,
    lift_scalar: 3,
    replace_extent: 6,
    replace_shaped_type: 9,
    mutate_list: 3,
    elide_constant: 0.7,
}
