"""Verifies the rules common to all dialects: dominance, terminators, successors, isolation and symbols.

An op without a schema is verified permissively. It may be a terminator or a symbol table, and each of its single-block
regions may be a graph region.
"""

from fuzzer.errors import ZerostepError
from fuzzer.ir.attributes import StringAttr
from fuzzer.ir.core import Block, Operation, Region, Value
from fuzzer.ir.dominance import build_dominator_tree, get_successors
from fuzzer.ir.scanner import get_line_and_column
from fuzzer.ir.schema import OpSchema, SchemaLookup, SymbolTable


class VerifyError(ZerostepError):
    def __init__(self, message: str, offset: int | None = None) -> None:
        super().__init__(message, offset)
        self.message, self.offset = message, offset

    def __str__(self) -> str:
        return self.message

    def located(self, text: str, file: str) -> VerifyError:
        """Return a copy whose message starts with `file` and the op's line and column in the source `text`."""
        line_column = () if self.offset is None else get_line_and_column(text, self.offset)
        return VerifyError(f"{':'.join(map(str, (file, *line_column)))}: {self.message}", self.offset)


def verify(root: Operation, get_schema: SchemaLookup) -> None:
    """Raise VerifyError for the first violated rule."""
    schema = get_schema(root.name)
    if schema and (message := schema.verify(root)):
        raise _make_error(root, message)
    _Verifier(get_schema).verify_regions(root, schema)


def get_symbol_name(op: Operation) -> str | None:
    name = op.props.get("sym_name") or op.attrs.get("sym_name")
    return name.value if isinstance(name, StringAttr) else None


def _make_error(op: Operation, message: str) -> VerifyError:
    return VerifyError(f"'{op.name}' {message}", op.offset)


def _get_defined_values(block: Block) -> list[Value]:
    return block.args + [result for op in block.ops for result in op.results]


def _build_symbol_table(module: Operation) -> SymbolTable:
    symbols: dict[str, Operation] = {}
    for op in module.body.ops:
        name = get_symbol_name(op)
        if name is not None and symbols.setdefault(name, op) is not op:
            raise _make_error(op, f"defines the symbol @{name} a second time")
    return symbols


class _Verifier:
    def __init__(self, get_schema: SchemaLookup) -> None:
        self.get_schema = get_schema
        self.visible: set[Value] = set()
        self.symbols: SymbolTable | None = None  # None if an unknown op may be the nearest symbol table.

    def verify_regions(self, op: Operation, schema: OpSchema | None) -> None:
        outer = self.visible, self.symbols
        if schema is None:
            self.symbols = None
        elif schema.isolated:
            self.visible = set()
            if op.name == "builtin.module":
                self.symbols = _build_symbol_table(op)
        for region in op.regions:
            if len(region.blocks) > 1:
                self._verify_control_flow(op, region)
            elif region.blocks:
                block = region.blocks[0]
                defined = _get_defined_values(block)
                if schema is None or schema.graph:
                    self.visible.update(defined)
                    self._check_successors(region)
                else:
                    self._check_terminator(op, block)
                    if block.ops[-1].successors:
                        self._check_successors(region)
                self._verify_block(block)
                self.visible.difference_update(defined)
        self.visible, self.symbols = outer

    def _verify_control_flow(self, op: Operation, region: Region) -> None:
        for block in region.blocks:
            self._check_terminator(op, block)
        self._check_successors(region)
        tree, visible = build_dominator_tree(region), self.visible
        defined = {block: _get_defined_values(block) for block in region.blocks}
        pending = [(region.blocks[0], True)]
        while pending:
            block, entering = pending.pop()
            if entering:
                self._verify_block(block)
                pending.append((block, False))
                pending.extend([(child, True) for child in reversed(tree[block])])
            else:
                visible.difference_update(defined[block])
        if len(tree) < len(region.blocks):  # Every block dominates an unreachable block.
            visible.update(*defined.values())
            for block in region.blocks:
                if block not in tree:
                    visible.difference_update(defined[block])
                    self._verify_block(block, frozenset(defined[block]))
            visible.difference_update(*defined.values())

    def _verify_block(self, block: Block, unordered: frozenset[Value] = frozenset()) -> None:
        """Ops directly in `block` may use `unordered` values before their definition; nested ops may not."""
        visible, get_schema, ops = self.visible, self.get_schema, block.ops
        visible.update(block.args)
        for op in ops:
            if not visible.issuperset(op.operands):
                for index, value in enumerate(op.operands):
                    if value not in visible and value not in unordered:
                        raise _make_error(op, f"operand #{index} does not dominate this use, or is out of its reach")
            schema = get_schema(op.name)
            if (op.successors or (schema and schema.terminator)) and op is not ops[-1]:
                raise _make_error(op, "must be the last op of its block")
            if schema:
                message = schema.verify(op)
                if not message and schema.verify_symbols and self.symbols is not None:
                    message = schema.verify_symbols(op, self.symbols)
                if message:
                    raise _make_error(op, message)
            if op.regions:
                self.verify_regions(op, schema)
            visible.update(op.results)

    def _check_terminator(self, op: Operation, block: Block) -> None:
        if not block.ops:
            raise _make_error(op, "has an empty block, which needs a terminator")
        schema = self.get_schema(block.ops[-1].name)
        if schema and not schema.terminator:
            raise _make_error(block.ops[-1], "ends a block, and is not a terminator")

    @staticmethod
    def _check_successors(region: Region) -> None:
        targets = set(region.blocks[1:])
        for block in region.blocks:
            if not targets.issuperset(get_successors(block)):
                raise _make_error(block.ops[-1], "branches to the entry block, or out of its region")
