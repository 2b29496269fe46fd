from hypothesis import given
from hypothesis import strategies as st

from fuzzer.ir.core import Block, Operation, Region
from fuzzer.ir.dominance import build_dominator_tree, get_successors


def find_reachable(entry, removed_block):
    visited, pending = set(), [entry]
    while pending:
        if (block := pending.pop()) is not removed_block and block not in visited:
            visited.add(block)
            pending += get_successors(block)
    return visited


@given(st.lists(st.lists(st.integers(1, 7), min_size=1, max_size=3), min_size=8, max_size=8))
def test_block_dominates_blocks_that_are_unreachable_without_it(edges):
    blocks = [Block() for _ in edges]
    for block, targets in zip(blocks, edges, strict=True):
        block.append(Operation("x.jump", successors=[blocks[target] for target in targets]))
    tree = build_dominator_tree(Region(blocks))

    def get_dominated(block):
        return {block}.union(*map(get_dominated, tree[block]))

    assert set(tree) == find_reachable(blocks[0], None)
    for block in tree:
        assert get_dominated(block) == set(tree) - find_reachable(blocks[0], block)
