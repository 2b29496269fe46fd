"""The declared ops of the built-in dialects and of plug-ins, by name."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from importlib import import_module
from typing import Protocol, runtime_checkable

from fuzzer.errors import ZerostepError
from fuzzer.ir.parser import Parser, clear_schema_cache
from fuzzer.ir.printer import Printer
from fuzzer.ir.schema import OpSchema


@runtime_checkable
class Declaration(Protocol):
    """Implemented by `declare.Op`, which is not imported at start-up."""

    @property
    def names(self) -> str: ...

    def build_schema(self, name: str) -> OpSchema[Parser, Printer]: ...


_module_names: dict[str, str] = {}
_declarations: dict[str, dict[str, Declaration]] = {}


def register_lazy_dialects(module_names: Mapping[str, str]) -> None:
    """`module_names` maps each dialect to the module that has its `OPS`, which is imported on first use."""
    _module_names.update(module_names)


def register_dialect(name: str, ops: Iterable[Declaration]) -> None:
    """Add `ops` to the new or existing dialect `name`. Raises ZerostepError, and adds nothing, if one is invalid."""
    if not re.fullmatch(r"[A-Za-z_][\w$]*", name, re.ASCII):
        raise ZerostepError(f"invalid dialect name {name!r}: use an identifier without dots, such as 'mod_arith'")
    declarations = dict(get_declarations(name))
    for op in ops:
        if not isinstance(op, Declaration):
            raise ZerostepError(f"the ops of dialect '{name}' must be declare.Op objects, not {type(op).__name__}")
        for op_name in [f"{name}.{suffix}" for suffix in op.names.split()]:
            if op_name in declarations:
                raise ZerostepError(f"the op '{op_name}' is already declared. Remove the second declaration.")
            try:
                op.build_schema(op_name)
            except (KeyError, ValueError) as error:
                cause = f"{error} is not an operand, a result or a property" if isinstance(error, KeyError) else error
                raise ZerostepError(f"invalid declaration of '{op_name}': {cause}") from error
            declarations[op_name] = op
    _declarations[name] = declarations
    for lookup in (get_op_schema, is_pure, is_terminator):
        lookup.cache_clear()
    clear_schema_cache()


def get_declarations(dialect: str) -> Mapping[str, Declaration]:
    """Return the declarations of `dialect` by full op name. An unknown dialect has none."""
    if dialect not in _declarations and dialect in _module_names:
        ops = import_module(_module_names[dialect]).OPS
        _declarations[dialect] = {f"{dialect}.{suffix}": op for op in ops for suffix in op.names.split()}
    return _declarations.get(dialect, {})


@lru_cache(4096)
def get_op_schema(op_name: str) -> OpSchema[Parser, Printer] | None:
    """Return the schema for a full op name, such as `arith.addi`, or None if the op is not declared."""
    declaration = get_declarations(op_name.partition(".")[0]).get(op_name)
    return declaration.build_schema(op_name) if declaration else None


@lru_cache(4096)
def is_pure(op_name: str) -> bool:
    return (schema := get_op_schema(op_name)) is not None and schema.pure


@lru_cache(4096)
def is_terminator(op_name: str) -> bool:
    return (schema := get_op_schema(op_name)) is not None and schema.terminator
