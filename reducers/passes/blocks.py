"""Simplifies the control flow between blocks."""

from collections.abc import Iterator
from functools import partial

from fuzzer.ir.core import Block, Operation, Region, Value
from fuzzer.ir.dominance import find_reachable_blocks
from reducers.editing import conventions
from reducers.editing.ir_repair import BASIC, CLEANUP, select_repair
from reducers.editing.reduction_state import LazyCandidate, ReductionState
from reducers.editing.working_copy import WorkingCopy


def concatenate_blocks(state: ReductionState) -> Iterator[LazyCandidate]:
    """Concatenate all blocks of a region."""
    ops = [op for op in state.ops if any(len(region.blocks) > 1 for region in op.regions)]
    yield from select_repair(state).propose_in_chunks(state, ops, _concatenate_blocks, ())


def delete_blocks(state: ReductionState) -> Iterator[LazyCandidate]:
    """A branch to a deleted block is redirected to the nearest remaining successor, or exits the region."""
    terminators = [
        block.ops[-1] for region in _find_multi_block_regions(state) for block in region.blocks[1:] if block.ops
    ]
    for chunk_key, chunk in state.iter_chunks(terminators):
        yield CLEANUP.propose(state, chunk_key, _delete_blocks, [op.parent for op in chunk if op.parent])


def simplify_branches(state: ReductionState) -> Iterator[LazyCandidate]:
    branches = [op for op in state.ops if op.successors]
    for prune in (True, False):
        for successor in range(max((len(op.successors) for op in branches), default=0)):
            conditional_branches = [op for op in branches if len(op.successors) > max(1, successor)]
            yield from (CLEANUP if prune else BASIC).propose_in_chunks(
                state, conditional_branches, partial(_take_successor, successor, prune), (successor, prune)
            )
    for op in branches:
        yield CLEANUP.propose(state, ("exit", state.op_ids[op]), _exit_region, op)


def merge_blocks(state: ReductionState) -> Iterator[LazyCandidate]:
    """Merge a block that has one predecessor into that predecessor."""
    for region in _find_multi_block_regions(state):
        for block in region.blocks[1:]:
            branches = _find_branches_to(block)
            if len(branches) == 1 and len(branches[0].successors) == 1 and branches[0].parent is not block:
                yield CLEANUP.propose(state, state.op_ids[branches[0]], _merge_successor, branches[0])


def drop_block_arguments(state: ReductionState) -> Iterator[LazyCandidate]:
    for region in _find_multi_block_regions(state):
        for block in region.blocks[1:]:
            for position in range(len(block.args) if block.ops else 0):
                key = state.op_ids[block.ops[-1]], position
                yield CLEANUP.propose(state, key, _drop_argument, block, position)


def _find_multi_block_regions(state: ReductionState) -> list[Region]:
    return [region for op in state.ops for region in op.regions if len(region.blocks) > 1]


def _find_branches_to(block: Block) -> list[Operation]:
    blocks = block.parent.blocks if block.parent else []
    return [
        source.ops[-1] for source in blocks if source.ops for target in source.ops[-1].successors if target is block
    ]


def _get_forwarded_values(op: Operation, successor: int) -> list[Value]:
    return [op.operands[position] for position in conventions.get_successor_operands(op, successor)]


def _create_branch(working_copy: WorkingCopy, target: Block, operands: list[Value]) -> Operation:
    traits = working_copy.state.traits
    assert traits is not None
    return Operation(traits.branch, operands, successors=[target])


def _clone_region_exit(region: Region) -> Operation | None:
    """Clone the terminator that exits `region`. The repair replaces its operands."""
    terminator = next((b.ops[-1] for b in reversed(region.blocks) if b.ops and not b.ops[-1].successors), None)
    return terminator and terminator.clone({value: Value(value.type, terminator) for value in terminator.operands})


def _concatenate_blocks(working_copy: WorkingCopy, op: Operation) -> None:
    for region in working_copy.ops[op].regions:
        terminators = [block.ops[-1] for block in region.blocks if block.ops and not block.ops[-1].successors]
        if terminators and len(region.blocks) > 1:
            region.blocks[0].set_ops([*(inner for block in region.blocks for inner in block.ops[:-1]), terminators[-1]])
            del region.blocks[1:]


def _delete_blocks(working_copy: WorkingCopy, blocks: list[Block]) -> None:
    deleted = {working_copy.blocks[block] for block in blocks}
    for region in {block.parent for block in deleted if block.parent}:
        for block in region.blocks:
            if block not in deleted and block.ops and not deleted.isdisjoint(block.ops[-1].successors):
                terminator = block.ops[-1]
                replacement = _redirect_branch(working_copy, terminator, deleted) or _clone_region_exit(region)
                working_copy.splice(terminator, [replacement or terminator])
        region.blocks = [block for block in region.blocks if block not in deleted]


def _redirect_branch(working_copy: WorkingCopy, branch: Operation, deleted: set[Block]) -> Operation | None:
    """Create a branch to the nearest block that is reachable from `branch` and not deleted."""
    queue, seen = [branch], set()
    for op in queue:
        for successor, target in enumerate(op.successors):
            if target not in deleted:
                return _create_branch(working_copy, target, _get_forwarded_values(op, successor))
            if target not in seen:
                seen.add(target)
                queue.extend(target.ops[-1:])
    return None


def _take_successor(successor: int, prune: bool, working_copy: WorkingCopy, op: Operation) -> None:
    copy = working_copy.ops[op]
    branch = _create_branch(working_copy, copy.successors[successor], _get_forwarded_values(copy, successor))
    _replace_terminator(copy, branch, prune)


def _exit_region(working_copy: WorkingCopy, op: Operation) -> None:
    copy = working_copy.ops[op]
    if copy.parent and copy.parent.parent and (terminator := _clone_region_exit(copy.parent.parent)):
        _replace_terminator(copy, terminator, True)


def _replace_terminator(old: Operation, new: Operation, prune: bool) -> None:
    """With `prune`, also erase the blocks that become unreachable."""
    block = old.parent
    assert block is not None and block.parent is not None
    block.set_ops([*block.ops[:-1], new])
    if prune:
        reachable = set(find_reachable_blocks(block.parent))
        block.parent.blocks = [other for other in block.parent.blocks if other in reachable]


def _merge_successor(working_copy: WorkingCopy, op: Operation) -> None:
    branch = working_copy.ops[op]
    target = branch.successors[0]
    for argument, value in zip(target.args, _get_forwarded_values(branch, 0), strict=False):
        working_copy.replace(argument, value)
    working_copy.splice(branch, target.ops)
    if target.parent:
        target.parent.blocks.remove(target)


def _drop_argument(working_copy: WorkingCopy, original: Block, position: int) -> None:
    block = working_copy.blocks[original]
    sources = []
    for op in dict.fromkeys(_find_branches_to(block)):
        ranges = [
            conventions.get_successor_operands(op, i) for i, target in enumerate(op.successors) if target is block
        ]
        positions = [operands[position] for operands in ranges if operands]
        sources += [op.operands[index] for index in positions]
        conventions.drop_operands(op, positions)
    argument = block.args.pop(position)
    if sources:
        working_copy.replace(argument, sources[0])
