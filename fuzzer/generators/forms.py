"""Tables of ops that need only the right types and properties. One line is one form:

    +name other_name: operand, operand / operand => result, result; property = attribute; unit_property

| Part | Meaning |
|---|---|
| `+` | Only new releases accept this form. |
| `/` | Separates the groups of `operandSegmentSizes`. |
| `$X` | A variable, drawn once for the op. `$X2` is a second, independent draw. |
| `` `a|b` `` | One of the alternatives. An operand, result or property that expands to nothing is omitted. |
| `?type`, `*type` | An optional operand; an operand repeated zero to three times. |
| `#DIVISOR`, `#EXTENT:i32` | A number of this `Edge`, which is an index unless a type follows. |
| `#AT`, `#AT:i32` | An index for each dimension of the last shaped operand. |
| `#ZERO:type`, `#ONE:type` | That constant. |
| `#SIZES` | An extent for each `?` of the first result. |

An operand is often built by a form whose result has the same template, which connects producers to consumers.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain

from fuzzer.dialects.declare.shape import require_shaped
from fuzzer.generators.builder import Builder
from fuzzer.generators.edges import Edge
from fuzzer.generators.scopes import Types, Values
from fuzzer.ir.attribute_parser import parse_attribute, parse_type
from fuzzer.ir.attributes import UNIT
from fuzzer.ir.core import Operation, Value
from fuzzer.ir.types import INDEX, Shape, ShapedType, Type

type Variable = str | Callable[[VariableBindings], object]

_CHOICE = re.compile("`([^`]*)`")
_VARIABLE = re.compile(r"\$([A-Z]+)\d?")
_MAX_REPEATS = {"?": 1, "*": 3}
_MAX_PRODUCER_DEPTH = 2  # Length of a chain of ops that are built only to produce an operand of the next.

_parse_type = lru_cache(8192)(parse_type)
_parse_attribute = lru_cache(8192)(parse_attribute)


def format_dims(shape: Shape) -> str:
    """Format the extents that precede the element type, as in `4x?x`."""
    return "".join([f"{'?' if extent is None else extent}x" for extent in shape])


def _pick_shape(bindings: VariableBindings) -> str:
    b = bindings.b
    existing = b.pick_recent(b.find_values("tensor int", "tensor float", "memref int", "memref float"))
    if not existing:
        return format_dims(b.draw_shape())
    bindings.values.setdefault("$E", require_shaped(existing).element)
    return format_dims(require_shaped(existing).shape)


_COMMON_VARIABLES: Mapping[str, Variable] = {
    "E": lambda v: v.b.draw_element(),
    "I": lambda v: v.b.draw_element("int"),
    "F": lambda v: v.b.draw_element("float"),
    "INT": lambda v: {"index": "i64"}.get(element := v.b.draw_element("int"), element),  # Not an index.
    "S": _pick_shape,
    "STATIC": lambda v: format_dims(v.b.draw_shape(static=True)),
    "U": lambda v: "*x" if v.b.draw_bool(v.b.config.edge_type_rate) else v.expand("$S"),  # May be unranked.
    "D": lambda v: format_dims(v.b.draw_shape(1))[:-1],  # One extent, which may be `?`.
    "N": lambda v: v.b.draw_shape(1, static=True)[0],
    "LANES": lambda v: v.b.pick((1, 3, 5, 17)) if v.b.odd() else v.b.pick((4, 2, 8)),
    "BOOL": "`false|true`",
    "DIVISOR": lambda v: v.b.draw_number(Edge.DIVISOR),
    "POSITION": lambda v: v.b.draw_number(Edge.POSITION),
}


class VariableBindings:
    """The values of a table's variables, shared by one op and the producers of its operands."""

    def __init__(self, b: Builder, variables: Mapping[str, Variable]) -> None:
        self.b: Builder = b
        self._variables = variables
        self.values: dict[str, str] = {}

    def expand(self, template: str) -> str:
        if "`" in template:
            template = _CHOICE.sub(lambda match: self.b.pick(match[1].split("|")), template)
        return _VARIABLE.sub(self._resolve_variable, template) if "$" in template else template

    def expand_type(self, template: str) -> Type:
        return _parse_type(self.expand(template))

    def _resolve_variable(self, match: re.Match[str]) -> str:
        if match[0] not in self.values:
            variable = self._variables[match[1]]
            self.values[match[0]] = self.expand(variable if isinstance(variable, str) else str(variable(self)))
        return self.values[match[0]]


@dataclass(frozen=True, slots=True)
class _Form:
    names: list[str]
    is_new: bool
    groups: list[list[str]]
    results: list[str]
    props: list[str]


class Forms:
    def __init__(self, dialect: str, table: str, **variables: Variable) -> None:
        self._dialect, self._variables = dialect, {**_COMMON_VARIABLES, **variables}
        self._lines: dict[str, list[str]] = {}
        for line in re.sub(r"\n {8,}", " ", table).split("\n"):  # An extra indent continues the previous line.
            if line := line.strip():
                self._lines.setdefault(re.split("[ :]", line, maxsplit=1)[0], []).append(line)
        # For `@rule(each=...)`. A line with several op names is identified by the first.
        self.names = " ".join(name for name in self._lines if name[0] != "+")
        self.new_names = " ".join(name[1:] for name in self._lines if name[0] == "+")

    @cached_property
    def _forms(self) -> dict[str, list[_Form]]:
        return {name.lstrip("+"): [*map(_parse_form, lines)] for name, lines in self._lines.items()}

    @cached_property
    def _producers(self) -> dict[tuple[str, bool], list[_Form]]:
        """Forms, keyed by the template of their first result and by whether the consuming form is new."""
        producers: dict[tuple[str, bool], list[_Form]] = {}
        for form in chain.from_iterable(self._forms.values()):
            if form.results:
                producers.setdefault((form.results[0], True), []).append(form)
                if not form.is_new:
                    producers.setdefault((form.results[0], False), []).append(form)
        return producers

    def replace_table(self, table: str) -> Forms:
        """Return forms for `table` that have the same dialect and variables."""
        return Forms(self._dialect, table, **self._variables)

    def bind_variables(self, b: Builder, **fixed: object) -> VariableBindings:
        bindings = VariableBindings(b, self._variables)
        bindings.values.update({f"${name}": str(value) for name, value in fixed.items()})
        return bindings

    def build(self, b: Builder, name: str, **fixed: object) -> Operation:
        """Build an op from a form of `name`. `fixed` binds variables to values."""
        forms = self._forms[name.removeprefix(f"{self._dialect}.")]
        return self._build_form(b.pick(forms), self.bind_variables(b, **fixed), 0)

    def _build_form(self, form: _Form, bindings: VariableBindings, depth: int) -> Operation:
        b = bindings.b
        results = [_parse_type(text) for item in form.results if (text := bindings.expand(item))]
        operands: list[Value] = []
        groups: list[list[Value]] = []
        for templates in form.groups:
            start = len(operands)
            for template in templates:
                max_count = _MAX_REPEATS.get(template[0])
                for _ in range(b.draw_int(0, max_count) if max_count else 1):
                    operands += self._build_operands(template.lstrip("*?"), form, bindings, depth, operands, results)
            groups.append(operands[start:])
        props = {}
        for item in form.props:
            name, equals, value = bindings.expand(item).partition(" =")
            if name and (value.strip() or not equals):
                props[name] = _parse_attribute(value.strip()) if equals else UNIT
        name = f"{self._dialect}.{b.pick(form.names)}"
        return b.grouped(name, groups, results, **props) if len(groups) > 1 else b.op(name, operands, results, **props)

    def _build_operands(
        self, template: str, form: _Form, bindings: VariableBindings, depth: int, operands: Values, results: Types
    ) -> list[Value]:
        b, text = bindings.b, bindings.expand(template)
        if not text:
            return []
        if text[0] == "#":
            return _build_numbers(b, text[1:], operands, results)
        type = _parse_type(text)
        producers = self._producers.get((template, form.is_new))
        can_chain = depth < _MAX_PRODUCER_DEPTH
        if producers and can_chain and b.draw(4) < (1 if any(v.type == type for v in b.locals) else 3):
            produced = self._build_form(b.pick(producers), bindings, depth + 1).results
            if produced and produced[0].type == type:
                return produced[:1]
        return [b.value(type)]


def _build_numbers(b: Builder, text: str, operands: Values, results: Types) -> list[Value]:
    kind, _, type_text = text.partition(":")
    type = _parse_type(type_text) if type_text else INDEX
    if kind == "SIZES":
        assert isinstance(results[0], ShapedType)
        return b.pick_sizes(results[0])
    if kind in ("ZERO", "ONE"):
        return [b.constant(int(kind == "ONE"), type)]
    if kind != "AT":
        return [b.index(Edge[kind]) if type == INDEX else b.known(b.draw_number(Edge[kind]), type)]
    indexed = next(value for value in reversed(operands) if isinstance(value.type, ShapedType))
    if type == INDEX:
        return b.pick_indices(indexed)
    return [b.known(b.draw_number(Edge.POSITION), type) for _ in require_shaped(indexed).shape]


def _parse_form(line: str) -> _Form:
    names, _, rest = line.partition(":")
    signature, *props = rest.split("; ")
    operands, _, results = signature.partition("=>")
    groups = [split_at_commas(group) for group in operands.split("/")]
    return _Form(names.lstrip("+").split(), line[0] == "+", groups, split_at_commas(results), props)


def split_at_commas(text: str) -> list[str]:
    """Split at the commas outside brackets."""
    items, depth, start = [], 0, 0
    for match in re.finditer(r"->|[<>()\[\],]", text):
        depth += (match[0] in "<([") - (match[0] in ">)]")
        if match[0] == "," and not depth:
            items.append(text[start : match.start()])
            start = match.end()
    return [item.strip() for item in [*items, text[start:]] if item.strip()]
