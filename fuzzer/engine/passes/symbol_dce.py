"""`symbol-dce`: removes private functions and globals that no live op references."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from fuzzer.engine.context import Context
from fuzzer.engine.editing import Rewrite, apply_rewrites
from fuzzer.engine.symbols import count_references, is_private
from fuzzer.ir.core import Operation
from fuzzer.ir.verifier import get_symbol_name


@dataclass(frozen=True, slots=True)
class SymbolDCE:
    """Remove private symbols that nothing refers to"""

    name: ClassVar[str] = "symbol-dce"

    def run(self, root: Operation, context: Context) -> bool:
        return remove_dead_symbols(root, context, lambda op: op.name in ("func.func", "memref.global"))


def remove_dead_symbols(root: Operation, context: Context, is_removable: Callable[[Operation], bool]) -> bool:
    """Symbols are matched by name only, so a reference keeps the symbols of that name alive in every module."""
    if root.name != "builtin.module":
        return False
    dead_by_name: dict[str | None, list[Operation]] = {}
    modules, worklist = [root], []
    for module in modules:
        for op in module.body.ops:
            if op.name == "builtin.module":
                modules.append(op)
            elif is_private(op) and is_removable(op):
                dead_by_name.setdefault(get_symbol_name(op), []).append(op)
            else:
                worklist.append(op)
    names = [*count_references([*modules, *root.iter_ancestors()])]
    names += [name for name in dead_by_name if name and context.symbols.has_sibling_reference(root, name)]
    while dead_by_name and (worklist or names):
        worklist.extend(op for name in names for op in dead_by_name.pop(name, ()))
        names = [*count_references(worklist.pop().walk())] if worklist else []
    return apply_rewrites(root, {op: Rewrite() for ops in dead_by_name.values() for op in ops})
