"""Operations, blocks, regions and values.

Values have no use lists, because most programs are only built and printed. Code that needs uses collects them once for
the whole IR, and replaces values in bulk with `replace_uses`.
"""

from collections.abc import Iterable, Iterator
from typing import Self

from fuzzer.ir.attributes import Attribute, IntArray
from fuzzer.ir.types import Type


class Value:
    __slots__ = ("owner", "type")

    def __init__(self, type: Type, owner: Operation | Block) -> None:
        self.type = type
        self.owner = owner


class Operation:
    """An op of any dialect. `props` are its inherent attributes, `<{...}>`, and `attrs` the others, `{...}`."""

    __slots__ = (
        "attrs",
        "location",
        "name",
        "offset",
        "operands",
        "parent",
        "props",
        "regions",
        "results",
        "successors",
    )

    def __init__(
        self,
        name: str,
        operands: Iterable[Value] = (),
        result_types: Iterable[Type] = (),
        props: dict[str, Attribute] | None = None,
        regions: Iterable[Region] = (),
        successors: Iterable[Block] = (),
        attrs: dict[str, Attribute] | None = None,
    ) -> None:
        self.name = name
        self.operands = [*operands]
        self.results: list[Value] = []
        for type in result_types:
            self.results.append(Value(type, self))
        self.props = {} if props is None else props
        self.attrs = {} if attrs is None else attrs
        self.regions = [*regions]
        for region in self.regions:
            region.parent = self
        self.successors = [*successors]
        self.parent: Block | None = None
        self.location: str | None = None  # The text `loc(...)`.
        self.offset: int | None = None  # The op's offset in the parsed text.

    @property
    def result(self) -> Value:
        return self.results[0]

    @property
    def body(self) -> Block:
        return self.regions[0].blocks[0]

    @property
    def parent_op(self) -> Operation | None:
        return self.parent.parent.parent if self.parent and self.parent.parent else None

    def get_prop[A](self, name: str, kind: type[A]) -> A:
        """Return a property that verification guarantees. Raises TypeError if it is absent or not a `kind`."""
        attribute = self.props.get(name)
        if not isinstance(attribute, kind):
            raise TypeError(f"'{self.name}' needs a property '{name}' of kind {kind.__name__}")
        return attribute

    def get_segments(self) -> list[list[Value]]:
        """Return the operands, grouped by `operandSegmentSizes`."""
        groups, start = [], 0
        for size in self.get_prop("operandSegmentSizes", IntArray).values:
            groups.append(self.operands[start : start + size])
            start += size
        return groups

    def add_region(self, region: Region) -> Region:
        region.parent = self
        self.regions.append(region)
        return region

    def add_result(self, type: Type) -> Value:
        self.results.append(Value(type, self))
        return self.results[-1]

    def walk(self) -> list[Operation]:
        """Return this op and all nested ops in pre-order. The list is a snapshot, so the caller may edit the IR."""
        ops = [self]
        _collect_ops(self, ops)
        return ops

    def iter_ancestors(self) -> Iterator[Operation]:
        op = self.parent_op
        while op is not None:
            yield op
            op = op.parent_op

    def clone(self, values: dict[Value, Value] | None = None) -> Self:
        """Return a deep copy. Operands are remapped through `values`, which gains an entry for each copied value."""
        values = {} if values is None else values
        copies: list[Operation] = []
        blocks: dict[Block, Block] = {}
        copy = self._copy_op(values, blocks, copies)
        for op in copies:  # A second pass, because a use can precede its definition.
            op.operands = [values.get(value, value) for value in op.operands]
            op.successors = [blocks.get(block, block) for block in op.successors] if op.successors else []
        return copy

    def _copy_op(self, values: dict[Value, Value], blocks: dict[Block, Block], copies: list[Operation]) -> Self:
        copy = object.__new__(type(self))
        copy.name, copy.location, copy.offset, copy.parent = self.name, self.location, self.offset, None
        copy.operands, copy.successors = self.operands, self.successors
        copy.props, copy.attrs = self.props.copy(), self.attrs.copy()
        copy.results, copy.regions = [], []
        for result in self.results:
            values[result] = new = Value(result.type, copy)
            copy.results.append(new)
        copies.append(copy)
        for region in self.regions:
            new_region = copy.add_region(Region())
            for block in region.blocks:
                blocks[block] = new_block = new_region.append(Block([arg.type for arg in block.args]))
                values.update(zip(block.args, new_block.args, strict=True))
                for op in block.ops:
                    new_block.append(op._copy_op(values, blocks, copies))
        return copy


def _collect_ops(parent: Operation, ops: list[Operation]) -> None:
    for region in parent.regions:
        for block in region.blocks:
            for op in block.ops:
                ops.append(op)
                if op.regions:
                    _collect_ops(op, ops)


class Block:
    __slots__ = ("args", "ops", "parent")

    def __init__(self, arg_types: Iterable[Type] = (), ops: Iterable[Operation] = ()) -> None:
        self.args = [Value(type, self) for type in arg_types]
        self.parent: Region | None = None
        self.ops: list[Operation] = []
        self.set_ops(ops)

    def add_arg(self, type: Type) -> Value:
        self.args.append(Value(type, self))
        return self.args[-1]

    def append(self, op: Operation) -> Operation:
        op.parent = self
        self.ops.append(op)
        return op

    def insert(self, index: int, op: Operation) -> Operation:
        op.parent = self
        self.ops.insert(index, op)
        return op

    def set_ops(self, ops: Iterable[Operation]) -> None:
        self.ops = [*ops]
        for op in self.ops:
            op.parent = self


class Region:
    __slots__ = ("blocks", "parent")

    def __init__(self, blocks: Iterable[Block] = ()) -> None:
        self.parent: Operation | None = None
        self.blocks = [*blocks]
        for block in self.blocks:
            block.parent = self

    def append(self, block: Block) -> Block:
        block.parent = self
        self.blocks.append(block)
        return block


class Module(Operation):
    """The top-level `builtin.module`, with the aliases and resources of its file."""

    __slots__ = ("aliases", "resources")

    def __init__(self, ops: Iterable[Operation] = ()) -> None:
        super().__init__("builtin.module", regions=[Region([Block(ops=ops)])])
        self.aliases: dict[str, str] = {}  # Definitions that opaque text can refer to, in file order.
        self.resources = ""  # The `{-# ... #-}` section.

    def _copy_op(self, values: dict[Value, Value], blocks: dict[Block, Block], copies: list[Operation]) -> Self:
        copy = super()._copy_op(values, blocks, copies)
        copy.aliases, copy.resources = self.aliases, self.resources
        return copy


def collect_users(root: Operation) -> dict[Value, list[Operation]]:
    """Map each used value to the ops that use it, with one list entry per use."""
    users_by_value: dict[Value, list[Operation]] = {}
    for op in root.walk():
        for value in op.operands:
            users_by_value.setdefault(value, []).append(op)
    return users_by_value


def replace_uses(root: Operation, replacements: dict[Value, Value]) -> None:
    for op in root.walk():
        if op.operands:
            op.operands = [replacements.get(value, value) for value in op.operands]
