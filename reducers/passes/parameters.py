"""Shrinks opaque dialect types and attributes as text. Each change applies to the whole program."""

import re
from collections.abc import Iterator
from dataclasses import replace

from fuzzer.ir import types
from fuzzer.ir.attributes import Attribute, OpaqueAttr
from fuzzer.ir.types import ShapedType, Type
from reducers.editing import brackets
from reducers.editing.conventions import drop_items
from reducers.editing.ir_repair import BASIC
from reducers.editing.reduction_state import LazyCandidate, ReductionState
from reducers.editing.type_rewriting import collect_types, convert_types, iter_leaves, rewrite_leaves
from reducers.editing.working_copy import WorkingCopy
from reducers.passes.shrinking import iter_coarse_spans

_MAX_TEXT_LENGTH = 5000  # Longer text is assumed to be data.
_NAMED_PARAMETER = re.compile(r"[\w.]+\s*=")
_TYPE_NAME = re.compile(r"![\w.]+$")


def shrink_parameters(state: ReductionState) -> Iterator[LazyCandidate]:
    texts = {leaf.text for op in (state.module, *state.ops) for leaf in iter_leaves(op) if isinstance(leaf, OpaqueAttr)}
    for type in collect_types(state.ops):
        texts.update(type.extra if isinstance(type, ShapedType) else [type])
    for text in sorted(texts, key=lambda text: (-len(text), text)):
        if text.startswith(("#", "!")) and len(text) <= _MAX_TEXT_LENGTH:
            for old, new in _iter_substitutions(text):
                yield BASIC.propose(state, (old, new), _substitute_text, old, new)


def _iter_substitutions(text: str) -> Iterator[tuple[str, str]]:
    """Yield pairs of a substring of `text` and a shorter replacement."""
    pairs = brackets.find_pairs(text)
    nested = [text[name.start() : stop + 1] for start, stop in pairs if (name := _TYPE_NAME.search(text, 0, start))]
    yield from ((outer, inner) for outer in nested for inner in reversed(nested) if inner in outer and inner != outer)
    for start, stop in pairs:
        old, items = text[start : stop + 1], brackets.split_items(text[start + 1 : stop])
        if old[0] == "(" and text[start - 1].isalpha():  # A qualifier, as in `compressed(nonunique)`.
            yield old, ""
        # List entries and named parameters are often optional. Positional parameters rarely are.
        optional = [
            position for position, item in enumerate(items) if item and (old[0] == "[" or _NAMED_PARAMETER.match(item))
        ]
        for first, end in iter_coarse_spans(len(optional)):
            yield old, old[0] + ", ".join(drop_items(items, optional[first:end])) + old[-1]


def _substitute_text(working_copy: WorkingCopy, old: str, new: str) -> None:
    def substitute_in_type(type: Type) -> Type:
        if isinstance(type, ShapedType):
            extra = tuple(text.replace(old, new) for text in type.extra)
            return types.get_shaped_type(
                type.kind, type.shape if type.ranked else None, type.element, extra, type.scalable
            )
        return Type(type.replace(old, new)) if old in type else type

    def substitute_in_attribute(leaf: Attribute) -> Attribute:
        return replace(leaf, text=leaf.text.replace(old, new)) if isinstance(leaf, OpaqueAttr) else leaf

    convert_types(working_copy, substitute_in_type)
    for op in working_copy.module.walk():
        rewrite_leaves(op, substitute_in_attribute)
