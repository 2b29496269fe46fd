"""Reachability and dominance of the blocks of a region."""

from fuzzer.ir.core import Block, Region


def get_successors(block: Block) -> list[Block]:
    return block.ops[-1].successors if block.ops else []


def find_reachable_blocks(region: Region) -> list[Block]:
    """Return the reachable blocks in reverse post-order, so each block follows its dominators."""
    return _search_depth_first(region.blocks[0])[0] if len(region.blocks) > 1 else region.blocks[:]


def build_dominator_tree(region: Region) -> dict[Block, list[Block]]:
    """Map each reachable block, in reverse post-order, to the blocks that it immediately dominates."""
    order, parents = _search_depth_first(region.blocks[0])
    blocks = list(parents)
    indices = {block: index for index, block in enumerate(blocks)}
    predecessors: list[list[int]] = [[] for _ in blocks]
    for index, block in enumerate(blocks):
        for successor in get_successors(block):
            predecessors[indices[successor]].append(index)
    dominators = _compute_immediate_dominators([indices[parents[block]] for block in blocks], predecessors)
    tree: dict[Block, list[Block]] = {block: [] for block in order}
    for block in order[1:]:
        tree[blocks[dominators[indices[block]]]].append(block)
    return tree


def _search_depth_first(entry: Block) -> tuple[list[Block], dict[Block, Block]]:
    """Return the blocks in reverse post-order, and a map, in pre-order, from each to its depth-first parent."""
    order, parents, path = [], {entry: entry}, [(entry, iter(get_successors(entry)))]
    while path:
        current, unvisited = path[-1]
        for block in unvisited:
            if block not in parents:
                parents[block] = current
                path.append((block, iter(get_successors(block))))
                break
        else:
            order.append(path.pop()[0])
    return order[::-1], parents


def _compute_immediate_dominators(parent: list[int], predecessors: list[list[int]]) -> list[int]:
    """Run the Lengauer-Tarjan algorithm on nodes that are numbered in pre-order.

    Simpler algorithms take quadratic time on a chain of checks that each branch into a chain of cleanup blocks.
    """
    nodes = range(len(parent))
    semidominator, dominator = list(nodes), [0 for _ in nodes]
    buckets: list[list[int]] = [[] for _ in nodes]  # By semidominator.
    ancestor: dict[int, int] = {}  # The forest of processed nodes.
    labels = list(nodes)  # The node with the minimum semidominator on the path from each node to its `ancestor`.

    def find_min_ancestor(node: int) -> int:
        path, top = [], node
        while ancestor.get(top) in ancestor:
            path.append(top)
            top = ancestor[top]
        for descendant in reversed(path):
            ancestor_node = ancestor[descendant]
            labels[descendant] = min(labels[descendant], labels[ancestor_node], key=semidominator.__getitem__)
            ancestor[descendant] = ancestor[ancestor_node]
        return labels[node]

    for node in reversed(nodes[1:]):
        semidominator[node] = min(semidominator[find_min_ancestor(source)] for source in predecessors[node])
        buckets[semidominator[node]].append(node)
        ancestor[node] = parent[node]
        while buckets[parent[node]]:
            member = buckets[parent[node]].pop()
            candidate = find_min_ancestor(member)
            dominator[member] = candidate if semidominator[candidate] < semidominator[member] else parent[node]
    for node in nodes[1:]:
        if dominator[node] != semidominator[node]:
            dominator[node] = dominator[dominator[node]]
    return dominator
