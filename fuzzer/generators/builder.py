"""The builder that rules call to get operands, which are existing values or newly created ones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from fuzzer.dialects.declare.shape import require_shaped
from fuzzer.generators.base_builder import MAX_SAFE_ELEMENTS, MAX_SAFE_TRIPS, SCALARS, BaseBuilder, classify_type
from fuzzer.generators.choices import Choices
from fuzzer.generators.edge_types import draw_edge_container, draw_edge_type, make_scalable
from fuzzer.generators.edges import Edge
from fuzzer.generators.operand_sources import create_table, create_value, emit_opaque_constant
from fuzzer.generators.swarm_config import SwarmConfig
from fuzzer.ir.core import Value
from fuzzer.ir.types import INDEX, ShapedType, Type

Releases = Literal["all", "new", "old"]

_SCALAR_ONLY_DEPTH = 5  # In more deeply nested scopes, only scalar rules are applied.
_MAX_DEPTH = 10  # In more deeply nested scopes, no rule is applied, since a scalar rule may also have regions.


@dataclass(frozen=True, slots=True, eq=False)
class Rule:
    name: str
    dialect: str
    weight: float
    safe: bool
    scalar: bool
    releases: Releases
    build: Callable[[Builder], object] = field(repr=False)


class Builder(BaseBuilder):
    """In safe mode, the available values are free of poison, and available memrefs are initialized and unaliased.

    Dynamically shaped values and aliases are then recorded in `views`, and only `pick_indexable` returns them.
    """

    def __init__(self, choices: Choices, config: SwarmConfig, rules: Sequence[Rule], *, safe: bool, size: int) -> None:
        super().__init__(choices, config, safe=safe, size=size)
        self._rules = rules
        self._scalar_rules = [rule for rule in rules if rule.scalar]

    def fill(self, max_count: int = 3) -> None:
        """Apply up to `max_count` rules at the insertion point."""
        if self.depth > _MAX_DEPTH:
            return
        over_limit = self.depth > _SCALAR_ONLY_DEPTH or (self.safe and self.trip_count > MAX_SAFE_TRIPS)
        rules = self._scalar_rules if self.scalar_only or over_limit else self._rules
        for _ in range(1 + self.draw(max_count) if rules else 0):
            if self.budget > 0:
                self.budget -= 1  # Even if the rule emits no op, so that generation terminates.
                self.pick(rules).build(self)

    def draw_type(self) -> Type:
        container = self.pick(self.config.containers)
        if not self.safe and not self.scalar_only and self.draw(8) == 7:
            is_edge_case = self.draw_bool(self.config.edge_type_rate)
            return draw_edge_type(self) if is_edge_case else self.draw_shaped_type("memref")
        return self.draw_shaped_type(container) if container and not self.scalar_only else self.draw_element()

    def value(self, type: Type) -> Value:
        views = self.views
        existing = self.pick_recent([v for v in self.get_visible_values() if v.type == type and v not in views])
        return existing or create_value(self, type)

    def get_values(self, types: Sequence[Type]) -> list[Value]:
        return [self.value(type) for type in types]

    def scalar(self, family: str = "") -> Value:
        existing = self.pick_recent(self.find_values(family) if family else self.find_values(*SCALARS))
        return existing or create_value(self, self.draw_element(family))

    def operand(self, family: str) -> Value:
        """Return an operand for an elementwise op: a scalar, vector or tensor of `family`, "int" or "float"."""
        container = "" if self.scalar_only else self.pick(self.config.containers)
        if container == "vector" and self.draw_bool(self.config.edge_type_rate):
            return self.value(make_scalable(self, self.draw_shaped_type("vector", None, self.draw_element(family))))
        return self.shaped(container, family=family) if container else self.scalar(family)

    def shaped(self, kind: str, rank: int | None = None, *, least: int = 0, family: str = "") -> Value:
        """Return a value of a type like `draw_shaped_type`'s, whose rank is `rank` or is at least `least`."""
        candidates = self.find_values(*[f"{kind} {element}" for element in ((family,) if family else SCALARS)])
        if self.safe and self.trip_count > 1:
            candidates = [
                v for v in candidates if (require_shaped(v).size or 1) * self.trip_count <= 4 * MAX_SAFE_ELEMENTS
            ]
        if rank is not None:
            candidates = [value for value in candidates if require_shaped(value).rank == rank]
        elif least:
            candidates, rank = (
                [value for value in candidates if require_shaped(value).rank >= least],
                least + self.draw(2),
            )
        existing = self.pick_recent(candidates)
        return existing or create_value(self, self.draw_shaped_type(kind, rank, self.draw_element(family)))

    def pick_indexable(self, kind: str) -> Value:
        """Pick a ranked tensor or memref to access by index. It may be a view, or have an edge-case element type."""
        if self.draw_bool(self.config.edge_type_rate / 2):
            return create_value(self, draw_edge_container(self, kind))
        visible = self.get_visible_values()
        candidates = [v for v in visible if isinstance(v.type, ShapedType) and v.type.kind == kind and v.type.ranked]
        return self.pick_recent(candidates) or create_value(self, self.draw_shaped_type(kind))

    def pick_readable(self) -> Value:
        """Pick a memref to load from, which may be a constant global."""
        return create_table(self) if self.draw_bool(self.config.constant_rate / 3) else self.pick_indexable("memref")

    def pick_values(self, max_count: int = 2) -> list[Value]:
        """Pick up to `max_count` values, for use as loop-carried values or block operands."""
        candidates = self.get_visible_values()
        if self.safe or self.scalar_only:
            shapes = () if self.scalar_only else ("tensor int", "tensor float", "vector int", "vector float")
            candidates = self.find_values(*SCALARS, *shapes)
        count = self.draw(max_count + 1)
        return [self.pick_recent(candidates) or create_value(self, self.draw_type()) for _ in range(count)]

    def get_unaliased(self, type: Type, others: Sequence[Value]) -> Value:
        """Return a value of `type` that, in safe mode, does not alias `others`."""
        value = self.value(type)
        aliased = self.safe and value in others and classify_type(type).startswith("memref")
        return create_value(self, type) if aliased else value

    def known(self, number: int, type: Type = INDEX) -> Value:
        """Return `number` as a literal, or as an opaque constant that a fold or a call produces."""
        is_opaque = self.draw_bool(self.config.opaque_rate)
        return emit_opaque_constant(self, number, type) if is_opaque else self.constant(number, type)

    def index(self, edge: Edge) -> Value:
        if not self.safe and self.draw(6) == 5:
            return self.value(INDEX)
        return self.known(self.draw_number(edge))

    def position(self, extent: int | None) -> Value:
        """Return an index in [0, extent), except in edge cases."""
        if self.odd():
            return self.known(self.pick((extent or 0, self.pick(Edge.POSITION.extreme))))
        extent = extent or 4
        if self.inductions and self.draw(8) < 7:
            induction = self.inductions[-1 - self.draw(len(self.inductions))]
            low, high = self.ranges.get(induction, (0, extent))
            if induction.type == INDEX and (not self.safe or (low >= 0 and high < extent)):
                return induction
            if induction.type == INDEX and high - low < extent:
                return self.emit("arith.subi", (induction, self.constant(low)), INDEX)
            return self.emit_bounded_index(induction, extent)
        if self.draw(4) < 3:
            return self.known(self.draw(min(extent, 1 << 16)))
        return self.emit_bounded_index(self.value(INDEX), extent) if self.safe else self.value(INDEX)

    def pick_indices(self, value: Value) -> list[Value]:
        return [self.position(extent) for extent in self.get_extents(value)]

    def pick_symbol(self) -> Value:
        """Pick an index that is a valid affine symbol. In safe mode it is small, and recorded in `ranges`."""
        symbols = self.scope.symbols
        if not symbols or self.draw(4) == 3:
            with self.enter_prologue():
                symbols.append(self._create_symbol())
            return symbols[-1]
        return self.pick(symbols)

    def _create_symbol(self) -> Value:
        if self.draw_bool(self.config.constant_rate):
            return self.known(self.draw(4) if self.safe else self.draw_number(self.pick((Edge.DIVISOR, Edge.EXTENT))))
        argument = self.argument(INDEX)
        return self.emit_bounded_index(argument, self.draw_int(2, 4)) if self.safe else argument

    def pick_sizes(self, type: ShapedType) -> list[Value]:
        """Pick an operand for each dynamic extent of `type`."""
        return [self.index(Edge.EXTENT) for extent in type.shape if extent is None]
