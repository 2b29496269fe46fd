"""Traversal of the regions that passes can analyze, and queries about where a value is defined."""

from fuzzer.dialects import get_op_schema
from fuzzer.dialects.affine_values import is_valid_symbol
from fuzzer.ir.core import Block, Operation, Value
from fuzzer.ir.dominance import find_reachable_blocks


def is_loop(op_name: str) -> bool:
    return (schema := get_op_schema(op_name)) is not None and schema.loop


def is_transparent(op_name: str) -> bool:
    """Return whether its regions have ordinary SSA semantics, and are not isolated, graphs or implied by the op."""
    return (schema := get_op_schema(op_name)) is not None and schema.transparent


def functions(root: Operation) -> list[Operation]:
    """Return the functions with a body that are nested in `root`, or `root` itself if it is one."""
    if root.name == "func.func":
        return [root] if root.regions[0].blocks else []
    children = [op for region in root.regions for block in region.blocks for op in block.ops if op.regions]
    return [function for op in children for function in functions(op)]


def collect_blocks(root: Operation) -> list[Block]:
    """Return the blocks of `root` and of the transparent ops nested in it, each before its nested blocks.

    Unreachable blocks are excluded, because a value in one can be defined in terms of itself.
    """
    blocks = [block for region in root.regions for block in find_reachable_blocks(region)]
    for block in blocks:
        for op in block.ops:
            if is_transparent(op.name):
                for region in op.regions:
                    blocks.extend(find_reachable_blocks(region))
    return blocks


def open_ops(root: Operation) -> list[Operation]:
    return [op for block in collect_blocks(root) for op in block.ops]


def match_producer(value: Value, name: str) -> Operation | None:
    """Return the op that defines `value` if that op is named `name`, or else None."""
    owner = value.owner
    return owner if isinstance(owner, Operation) and owner.name == name else None


def get_enclosing_op(value: Value) -> Operation | None:
    """Return the op that owns the region in which `value` is defined."""
    owner = value.owner
    block = owner.parent if isinstance(owner, Operation) else owner
    return block.parent.parent if block and block.parent else None


def is_top_level(value: Value) -> bool:
    """Return whether `value` is defined directly in a function body, which makes it a valid affine symbol."""
    op = get_enclosing_op(value)
    return op is not None and op.name == "func.func"


def has_symbol_result(op: Operation) -> bool:
    """Return whether a nested `op` has a result that is a valid affine symbol. Its yielded values might not be."""
    return any(value.type == "index" and not is_top_level(value) and is_valid_symbol(value) for value in op.results)


def is_defined_in(value: Value, op: Operation) -> bool:
    parent = get_enclosing_op(value)
    return parent is not None and (parent is op or op in parent.iter_ancestors())
