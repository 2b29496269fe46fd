"""Symbol resolution and reference counting."""

from collections import Counter
from collections.abc import Iterable

from fuzzer import dialects
from fuzzer.ir.attributes import StringAttr, SymbolRef
from fuzzer.ir.core import Block, Operation
from fuzzer.ir.queries import collect_symbol_references
from fuzzer.ir.verifier import get_symbol_name

_MODULE = "builtin.module"
_PRIVATE = StringAttr("private")


def is_private(op: Operation) -> bool:
    return op.props.get("sym_visibility") == _PRIVATE


class SymbolTableCache:
    """Resolves symbols, and builds each symbol table only once."""

    def __init__(self) -> None:
        self._tables: dict[Operation, dict[str | None, Operation]] = {}
        self._users: dict[Block, dict[str, set[Operation]]] = {}

    def resolve_symbol(self, user: Operation, prop: str) -> Operation | None:
        """Look up the symbol that `prop` names in the nearest module. None in an unknown op: it can be a table too."""
        table = next(
            (op for op in user.iter_ancestors() if op.name == _MODULE or not dialects.get_op_schema(op.name)), None
        )
        if table is None or table.name != _MODULE:
            return None
        if table not in self._tables:
            self._tables[table] = {get_symbol_name(op): op for op in table.body.ops}
        return self._tables[table].get(user.get_prop(prop, SymbolRef).name)

    def has_sibling_reference(self, module: Operation, name: str) -> bool:
        """Return whether another op in the block of `module` references `name`. Cached at the block's first query."""
        block = module.parent
        if block is None:
            return False
        if block not in self._users:
            users = self._users[block] = {}
            for op in block.ops:
                for symbol in count_references(op.walk()):
                    users.setdefault(symbol, set()).add(op)
        return any(op is not module for op in self._users[block].get(name, ()))


def count_references(ops: Iterable[Operation]) -> Counter[str]:
    """Count the symbol references in the attributes of `ops`, without nested ops. Each part of `@a::@b` counts."""
    return Counter(name for op in ops for name in collect_symbol_references(op))
