"""Queries about a program of any dialect: its op names and its symbol references."""

import re
from collections.abc import Iterable, Iterator

from fuzzer.ir.attributes import ArrayAttr, Attribute, DictAttr, OpaqueAttr, SymbolRef
from fuzzer.ir.core import Operation
from fuzzer.ir.scanner import SKIPPED_STRING, STRING
from fuzzer.ir.types import Type

_OP_NAME = re.compile(r'\n[ \t]*+(?:%[^"\n]*+)?"([^"\n]++)"\(')
_SYMBOL = re.compile(rf"@([\w$.-]+|{STRING})|{SKIPPED_STRING}")


def collect_op_names(root: Operation) -> list[str]:
    """Return the name of `root` and of each nested op, in pre-order and with duplicates."""
    return [op.name for op in root.walk()]


def scan_op_names(generic_text: str) -> list[str]:
    """Like `collect_op_names`, without parsing. Each op must start a line, as in the output of every printer."""
    return _OP_NAME.findall("\n" + generic_text)


def collect_symbol_references(op: Operation) -> list[str]:
    """Return the symbol names in the properties and attributes of `op`, without those of nested ops.

    There is one entry per occurrence, and `@a::@b` refers to both `a` and `b`. Text in a string is not a reference.
    """
    return list(_iter_references((*op.props.values(), *op.attrs.values()))) if op.props or op.attrs else []


def _iter_references(attributes: Iterable[Attribute]) -> Iterator[str]:
    for attribute in attributes:
        if isinstance(attribute, SymbolRef):
            yield from (attribute.name, *attribute.nested)
        elif isinstance(attribute, ArrayAttr):
            yield from _iter_references(attribute.items)
        elif isinstance(attribute, DictAttr):
            yield from _iter_references(value for _, value in attribute.entries)
        elif isinstance(attribute, OpaqueAttr | Type) and "@" in (text := str(attribute)):
            yield from (name.removeprefix('"').removesuffix('"') for name in _SYMBOL.findall(text) if name)
