"""An op's operands and results, declared as in `"source: tensor, indices: index* -> result: element(source)"`.

Each has a name and either a constraint, alternative constraints separated by `|`, or a type derived from another's. A
final `?` makes it optional, and `*` makes it variadic.
"""

import re
from collections.abc import Callable, Sequence
from itertools import takewhile

from fuzzer.ir.attributes import IntArray
from fuzzer.ir.core import Operation, Value
from fuzzer.ir.schema import Slot
from fuzzer.ir.types import I1, I32, INDEX, FloatType, IntegerType, ShapedType, Type, get_element_type

SEGMENTS = "operandSegmentSizes"
Groups = dict[str, list[Value]]


def is_signless(type: Type) -> bool:
    """Return True for signless integer types and `index`."""
    return isinstance(type, IntegerType) and not type.signedness


def is_kind(type: Type, kind: str) -> bool:
    return isinstance(type, ShapedType) and type.kind == kind


def require_shaped(value: Value) -> ShapedType:
    """Return the type of `value`. Raises TypeError unless it is a tensor, a memref or a vector."""
    if not isinstance(value.type, ShapedType):
        raise TypeError(f"{value.type} has no shape")
    return value.type


def get_types(values: Sequence[Value]) -> list[Type]:
    return [value.type for value in values]


def is_compatible(a: Sequence[int | None], b: Sequence[int | None]) -> bool:
    """Return whether the shapes `a` and `b` can be equal at run time."""
    return len(a) == len(b) and all(x == y or x is None or y is None for x, y in zip(a, b, strict=True))


def _make_ranked_constraint(kind: str) -> Callable[[Type], bool]:
    return lambda type: isinstance(type, ShapedType) and type.kind == kind and type.ranked


def _make_elementwise_constraint(accepts_element: Callable[[Type], bool]) -> Callable[[Type], bool]:
    return lambda type: accepts_element(get_element_type(type)) and not is_kind(type, "memref")


EXACT: dict[str, Type] = {"index": INDEX, "i1": I1, "i32": I32}
_CONSTRAINTS: dict[str, Callable[[Type], bool]] = {
    "any": lambda _: True,
    "int": is_signless,
    "integer": lambda type: isinstance(type, IntegerType) and type != INDEX,
    "float": lambda type: isinstance(type, FloatType),
    "bools": _make_elementwise_constraint(I1.__eq__),
    "ints": _make_elementwise_constraint(is_signless),
    "fixed_ints": _make_elementwise_constraint(lambda type: is_signless(type) and type != INDEX),
    "floats": _make_elementwise_constraint(lambda type: isinstance(type, FloatType)),
    "any_memref": lambda type: is_kind(type, "memref"),
    "any_tensor": lambda type: is_kind(type, "tensor"),
    "mask": lambda type: is_kind(type, "vector") and get_element_type(type) == I1,
    **{kind: _make_ranked_constraint(kind) for kind in ("memref", "tensor", "vector")},
    **{name: type.__eq__ for name, type in EXACT.items()},
}
DERIVED: dict[str, Callable[[Type], Type]] = {
    "same": lambda type: type,
    "element": get_element_type,
    "bool": lambda type: type.with_element(I1) if isinstance(type, ShapedType) else I1,
}


def _parse_slots(text: str) -> tuple[Slot, ...]:
    slots = tuple([Slot(*match) for match in re.findall(r"(\w+): ([\w|]+)(?:\((\w+)\))?([?*]?)", text)])
    for slot in slots:
        choices = DERIVED if slot.source else _CONSTRAINTS
        if not choices.keys() >= set(slot.constraint.split("|")):
            raise ValueError(f"'{slot.name}' has the constraint '{slot.constraint}'; use one of {', '.join(choices)}")
    return slots


class OpShape:
    def __init__(self, text: str) -> None:
        operands, _, results = text.partition("->")
        self.operands, self.results = _parse_slots(operands), _parse_slots(results)
        self.slots = {slot.name: slot for slot in self.operands + self.results}
        self.segmented = sum(bool(slot.arity) for slot in self.operands) > 1
        if unknown := {slot.source for slot in self.slots.values()} - {"", *self.slots}:
            raise KeyError(min(unknown))

    def get_operand_index(self, name: str) -> int:
        fixed = list(takewhile(lambda slot: not slot.arity, self.operands))
        if self.slots[name] not in fixed:
            raise ValueError(f"'{name}' must be an operand that precedes all optional and variadic operands")
        return fixed.index(self.slots[name])

    def group_values(self, op: Operation) -> Groups | None:
        """Return the values in each slot, or None if the number of operands or results does not match."""
        groups: Groups = {}
        sizes = op.get_prop(SEGMENTS, IntArray).values if self.segmented else None
        operands_match = _assign_values(self.operands, op.operands, sizes, groups)
        return groups if operands_match and _assign_values(self.results, op.results, None, groups) else None

    def check_op(self, op: Operation) -> str | None:
        groups = self.group_values(op)
        if groups is None:
            return "has the wrong number of operands or results"
        for name, slot in self.slots.items():
            for value in groups[name]:
                if slot.source:
                    expected = DERIVED[slot.constraint](groups[slot.source][0].type)
                    if value.type != expected:
                        return f"needs its {name} to be {expected}, not {value.type}"
                elif not any(_CONSTRAINTS[constraint](value.type) for constraint in slot.constraint.split("|")):
                    return f"needs its {name} to be of kind '{slot.constraint}', not {value.type}"
        return None


def _assign_values(slots: Sequence[Slot], values: list[Value], sizes: tuple[int, ...] | None, groups: Groups) -> bool:
    if sizes is not None and len(sizes) != len(slots):
        return False
    start, variadic_size = 0, len(values) - len(slots) + 1
    for index, slot in enumerate(slots):
        size = sizes[index] if sizes else variadic_size if slot.arity else 1
        if size != 1 and (size < 0 or not slot.arity or (size and slot.arity == "?")):
            return False
        groups[slot.name] = values[start : start + size]
        start += size
    return start == len(values)
