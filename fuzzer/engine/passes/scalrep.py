"""`affine-scalrep`: replaces loads with values that are already known, and removes dead stores."""

from collections.abc import Hashable
from dataclasses import dataclass
from itertools import islice
from typing import ClassVar

from fuzzer.dialects import is_pure
from fuzzer.engine.analysis.dependence import ACCESS_OPS, Access, build_access, can_conflict, has_plain_layout
from fuzzer.engine.analysis.effects import MemoryEffect, can_alias, is_allocation, iter_effects
from fuzzer.engine.analysis.structure import functions, is_transparent, open_ops
from fuzzer.engine.context import Context
from fuzzer.engine.editing import Rewrite, apply_rewrites
from fuzzer.ir.core import Block, Operation, collect_users
from fuzzer.ir.dominance import find_reachable_blocks

_MAX_TRACKED = 24  # Each write is compared with every tracked access, so this limit keeps the pass linear.
_MAX_EFFECTS = 64  # Per op. An op with more counts as writing all memory, so it is not rescanned at each depth.

_AccessTable = dict[Hashable, Access]


@dataclass(frozen=True, slots=True)
class ScalarReplacement:
    """Forward stores to loads, and remove redundant loads and stores"""

    name: ClassVar[str] = "affine-scalrep"

    def run(self, root: Operation, context: Context) -> bool:
        changed = False
        for function in functions(root):
            accesses = {op: build_access(op, context) for op in open_ops(function) if op.name in ACCESS_OPS}
            if accesses:
                forwarder = _Forwarder(accesses)
                for block in find_reachable_blocks(function.regions[0]):
                    forwarder.visit_block(block, {})
                changed |= apply_rewrites(function, forwarder.rewrites)
                changed |= _remove_unread_buffers(function)
        return changed


class _Forwarder:
    def __init__(self, accesses: dict[Operation, Access]) -> None:
        self.accesses = accesses
        self.rewrites: dict[Operation, Rewrite] = {}

    def visit_block(self, block: Block, available: _AccessTable) -> None:
        """`available` has the accesses whose loaded or stored value is still in memory."""
        unread: _AccessTable = {}  # The stores in this block that no op can have read yet.
        for op in block.ops:
            if is_pure(op.name) and not op.regions:
                continue
            access = self.accesses.get(op)
            address = access.address if access else None
            if op.name == "affine.load" and address in available:
                source = available[address].op
                value = source.operands[0] if source.name == "affine.store" else source.result
                self.rewrites[op] = Rewrite([], {op.result: value})
                continue
            if op.name == "affine.store" and address in unread:
                self.rewrites[unread.pop(address).op] = Rewrite()
            for effect in _collect_effects(op) if available or unread else ():
                if effect.is_write:
                    self.invalidate_accesses(available, effect)
                if not effect.is_write or effect.memref is None:
                    self.invalidate_accesses(unread, effect)
            if access:
                _track_access(available, address, access)
                if op.name == "affine.store":
                    _track_access(unread, address, access)
            elif is_transparent(op.name):  # The remaining entries of `available` are valid in every iteration.
                for region in op.regions:
                    for inner in find_reachable_blocks(region):
                        self.visit_block(inner, available.copy())

    def invalidate_accesses(self, tracked: _AccessTable, effect: MemoryEffect) -> None:
        other = self.accesses.get(effect.op)
        for address, access in [*tracked.items()]:
            if other and other.memref is access.memref and has_plain_layout(access.memref):
                is_affected = can_conflict(access, other)
            else:
                is_affected = effect.memref is None or can_alias(effect.memref, access.memref)
            if is_affected:
                del tracked[address]


def _collect_effects(op: Operation) -> list[MemoryEffect]:
    effects = [*islice(iter_effects(op), _MAX_EFFECTS + 1)]
    return effects if len(effects) <= _MAX_EFFECTS else [MemoryEffect(op, True, None)]


def _track_access(tracked: _AccessTable, address: Hashable, access: Access) -> None:
    tracked[address] = access
    if len(tracked) > _MAX_TRACKED:
        del tracked[next(iter(tracked))]


def _remove_unread_buffers(function: Operation) -> bool:
    """Remove each allocation that is only stored to and deallocated, together with those ops."""
    allocations = [op for op in open_ops(function) if is_allocation(op.name)]
    uses = collect_users(function) if allocations else {}
    dead_ops: list[Operation] = []
    for allocation in allocations:
        buffer = allocation.result
        buffer_users = uses.get(buffer, [])
        non_deallocs = (op for op in buffer_users if op.name != "memref.dealloc")
        if all(op.name == "affine.store" and op.operands[0] is not buffer for op in non_deallocs):
            dead_ops += [allocation, *buffer_users]
    return apply_rewrites(function, {op: Rewrite() for op in dead_ops})
