"""The insertion point, and the values that are visible from it."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field

from fuzzer.ir.attributes import Attribute, IntArray, StringAttr
from fuzzer.ir.core import Block, Module, Operation, Region, Value
from fuzzer.ir.types import I32, Type, get_function_type

type Types = Sequence[Type]
type Values = Sequence[Value]
type Regions = Sequence[Block | None]


@dataclass(slots=True)
class IsolatedScope:
    """The function under construction, or any other region that is isolated from above."""

    entry: Block
    takes_arguments: bool
    prologue: Block = field(default_factory=Block)  # Prepended to the entry block, so it dominates every op.
    values: list[Value] = field(default_factory=list)  # The arguments, and the results of the prologue.
    constants: dict[tuple[str, Type], Value] = field(default_factory=dict)
    symbols: list[Value] = field(default_factory=list)  # Valid as affine symbols.
    results: list[Value] = field(default_factory=list)  # Returned unmodified.


class ScopeStack:
    def __init__(self, budget: int) -> None:
        self.module = Module()
        self.block = self.module.body
        self.scope = IsolatedScope(self.block, takes_arguments=False)
        self.locals: list[Value] = []  # Visible values, oldest first, excluding `scope.values`.
        self.locals_start = 0  # Index in `locals` of the innermost scope's first value.
        self.used: set[Value] = set()
        self.budget = budget  # Number of ops left to generate.
        self.depth = 0  # Number of enclosing scopes, including those of callers.
        self.trip_count = 1  # Maximum number of executions of the insertion point.
        self.scalar_only = False
        self.may_branch = False  # The region may have more blocks.
        self.inductions: list[Value] = []  # Induction variables of the enclosing loops, outermost first.
        self.dims: list[Value] = []  # The induction variables that are valid affine dimensions.
        self._symbol_count = 0

    def op(
        self, name: str, operands: Values = (), types: Types = (), regions: Regions = (), /, **props: Attribute
    ) -> Operation:
        """Add an op. A region is given by its entry block, or None if it is empty."""
        bodies = [(entry and entry.parent) or Region() for entry in regions] if regions else ()
        op = Operation(name, operands, types, props, bodies)
        op.parent = self.block
        self.block.ops.append(op)
        self.used.update(operands)
        self.locals += op.results
        self.budget -= 1
        return op

    def emit(self, name: str, operands: Values, type: Type, /, **props: Attribute) -> Value:
        """Add an op that has one result."""
        return self.op(name, operands, (type,), **props).results[0]

    def grouped(
        self, name: str, groups: Sequence[Values], types: Types = (), regions: Regions = (), /, **props: Attribute
    ) -> Operation:
        """Add an op that has `operandSegmentSizes`."""
        props["operandSegmentSizes"] = IntArray(tuple(map(len, groups)), I32)
        return self.op(name, [value for group in groups for value in group], types, regions, **props)

    def hide_value(self, value: Value) -> Value:
        """Make `value`, which belongs to the current scope, unavailable to other rules."""
        self.locals.remove(value)
        return value

    def create_name(self, prefix: str) -> str:
        self._symbol_count += 1
        return f"{prefix}{self._symbol_count}"

    def declare_op(self, name: str, /, **props: Attribute) -> Operation:
        """Add an op, such as a global, to the module."""
        return self.module.body.append(Operation(name, props=props))

    def add_block(self, types: Types = ()) -> Block:
        """Append a block to the current region."""
        assert self.block.parent
        return self.block.parent.append(Block(types))

    def move_to_block(self, block: Block) -> None:
        """Move the insertion point to `block`, which the current block must dominate."""
        self.block = block
        self.locals += block.args

    @contextmanager
    def enter_block(
        self, block: Block, *, trip_count: int = 1, scalar: bool = False, branches: bool = False
    ) -> Iterator[Block]:
        """Build in `block`, which executes up to `trip_count` times. Its values go out of scope on exit."""
        saved_position = self.block, self.locals_start, self.scalar_only, self.may_branch
        saved_loops = self.trip_count, self.inductions, self.dims
        self.block, self.locals_start, self.may_branch = block, len(self.locals), branches
        self.trip_count *= max(trip_count, 1)
        self.scalar_only |= scalar
        self.depth += 1
        self.locals += block.args
        self.used.update(block.args)
        yield block
        self.depth -= 1
        del self.locals[self.locals_start :]
        self.block, self.locals_start, self.scalar_only, self.may_branch = saved_position
        self.trip_count, self.inductions, self.dims = saved_loops

    def region(
        self, types: Types = (), *, trip_count: int = 1, scalar: bool = False, branches: bool = False
    ) -> AbstractContextManager[Block]:
        """Build a region to pass to `op` afterwards. With `scalar`, `fill` adds only scalar arithmetic."""
        return self.enter_block(Region().append(Block(types)), trip_count=trip_count, scalar=scalar, branches=branches)

    @contextmanager
    def enter_prologue(self) -> Iterator[None]:
        """Build at the start of the function."""
        saved = self.block, self.locals, self.locals_start, self.inductions, self.dims
        self.block, self.locals, self.locals_start, self.inductions, self.dims = self.scope.prologue, [], 0, [], []
        yield
        self.scope.values += self.locals
        self.block, self.locals, self.locals_start, self.inductions, self.dims = saved

    @contextmanager
    def enter_isolated(self, *, takes_arguments: bool = True) -> Iterator[Block]:
        """Build a region that is isolated from above. Its entry block gains arguments as rules request them."""
        saved = self.scope, self.locals
        entry = Region().append(Block())
        self.scope, self.locals = IsolatedScope(entry, takes_arguments), []
        with self.enter_block(entry, branches=takes_arguments):
            self.inductions, self.dims = [], []
            yield entry
        entry.set_ops(self.scope.prologue.ops + entry.ops)
        self.scope, self.locals = saved

    def define_function(self, name: str, entry: Block | None, inputs: Types, results: Types) -> Operation:
        """Add a private function to the module; a declaration, if it has no entry block."""
        type, visibility = get_function_type(tuple(inputs), tuple(results)), StringAttr("private")
        op = self.declare_op("func.func", function_type=type, sym_name=StringAttr(name), sym_visibility=visibility)
        op.add_region((entry and entry.parent) or Region())
        return op
