"""The part of the builder that draws numbers and types, and finds existing values."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import lru_cache

from fuzzer.dialects.declare.shape import require_shaped
from fuzzer.generators import edges
from fuzzer.generators.choices import Choices
from fuzzer.generators.edges import Edge
from fuzzer.generators.scopes import ScopeStack
from fuzzer.generators.swarm_config import SwarmConfig
from fuzzer.ir.attributes import Attribute
from fuzzer.ir.core import Operation, Value
from fuzzer.ir.types import INDEX, FloatType, IntegerType, Shape, ShapedType, Type, get_shaped_type

MAX_SAFE_ELEMENTS = 36  # Per value.
MAX_SAFE_TRIPS = 36  # Executions per op.
SCALARS = ("int", "float")
_OPERAND_SEARCH_LIMIT = 100  # Only the newest values are searched, so the cost per op is independent of program size.
_MEMORY_SPACES = ("1", "3", "#gpu.address_space<workgroup>", '"fast"')


@lru_cache(4096)
def classify_type(type: Type) -> str:
    """Return "int" or "float", prefixed by the kind of a ranked shaped type ("tensor int"), or else "other"."""
    if isinstance(type, ShapedType):
        element = classify_type(type.element)
        kind = "scalable" if type.scalable else type.kind
        return f"{kind} {element}" if type.ranked and element in SCALARS else "other"
    if isinstance(type, IntegerType) and not type.signedness:
        return "int"
    return "float" if isinstance(type, FloatType) else "other"


class BaseBuilder(ScopeStack, ABC):
    """What `operand_sources` and `loop_nests` need. `Builder` implements the abstract methods by calling them."""

    def __init__(self, choices: Choices, config: SwarmConfig, *, safe: bool, size: int) -> None:
        super().__init__(size)
        self.choices, self.config, self.safe = choices, config, safe
        self.draw, self.draw_int = choices.draw, choices.draw_int
        self.draw_bool, self.pick = choices.draw_bool, choices.pick
        self.ranges: dict[Value, tuple[int, int]] = {}  # Inclusive minimum and maximum, where known.
        self.views: dict[Value, Shape] = {}  # Maps each view to its run-time shape.
        self.local_buffers: set[Value] = set()  # Buffers that the caller cannot see.

    @abstractmethod
    def value(self, type: Type) -> Value: ...

    @abstractmethod
    def pick_sizes(self, type: ShapedType) -> list[Value]: ...

    def odd(self, edge: Edge | None = None) -> bool:
        """Draw whether to generate an edge case. Never true in safe mode, and most probable for a divisor."""
        rate = self.config.edge_case_rate
        return self.draw_bool(min(2.5 * rate, 0.7) if edge is Edge.DIVISOR else rate)

    def draw_number(self, edge: Edge) -> int:
        return self.pick(edge.extreme if self.odd(edge) else edge.typical)

    def draw_extent(self) -> int:
        return self.pick(self.config.extents)

    def draw_trip_count(self) -> int:
        count = self.draw_extent() if self.draw(8) < 6 else self.pick((1, 0, 2, 3, 5, 7))
        return min(count, max(MAX_SAFE_TRIPS // self.trip_count, 1)) if self.safe else count

    def draw_element(self, family: str = "") -> IntegerType | FloatType:
        """Draw a scalar type of `family`: "int", "float", or "" for either."""
        config = self.config
        return self.pick(config.integers if family == "int" else config.floats if family else config.elements)

    def draw_shape(self, rank: int | None = None, *, static: bool = False) -> Shape:
        config = self.config
        if rank is None:
            rank = self.pick((0, 0, 4, 5) if self.draw_bool(config.edge_type_rate) else (1, 2, 1, 2, 1, 2, 3, 0))
        extents: list[int | None] = []
        capacity = max(MAX_SAFE_ELEMENTS // self.trip_count, 6)
        for _ in range(rank):
            extent: int | None = self.pick(config.extents) if self.draw(8) < 7 else 1
            if self.safe:
                extent = extent if extent and extent <= capacity else 1
                capacity //= extent
            elif not static and self.draw_bool(config.dynamic_rate):
                extent = None
            elif self.draw_bool(config.edge_type_rate):
                extent = self.draw(2) if self.draw(16) < 15 else self.pick((1 << 16, 1 << 32))
            extents.append(extent)
        return tuple(extents)

    def draw_shaped_type(self, kind: str, rank: int | None = None, element: Type | None = None) -> ShapedType:
        """Draw a type of `kind`: a ranked "tensor" or "memref", or a fixed-size "vector"."""
        shape, element = self.draw_shape(rank, static=kind == "vector"), element or self.draw_element()
        if kind == "vector":
            # Lowerings unroll vectors, so a huge vector would only cause a timeout.
            element = INDEX if element == "i0" else element
            return get_shaped_type(
                kind, tuple(n if n and n < 64 else 1 for n in shape[:3] + (1,) * (len(shape) - 3)), element
            )
        if kind == "memref" and self.draw_bool(self.config.edge_type_rate):
            return get_shaped_type(kind, shape, element, (self.pick(_MEMORY_SPACES),))
        return get_shaped_type(kind, shape, element)

    def draw_boundary_index(self, extent: int | None) -> int:
        """Draw the first or last index. In unconstrained mode, half of the draws are out of bounds."""
        last = (extent or 0) - 1
        return self.pick((0, last) if self.safe else (0, last, 0, last, last + 1, -1, last + 2, 1 << 32))

    def get_visible_values(self) -> list[Value]:
        """Return the candidate operands, oldest first."""
        return self.scope.values[-_OPERAND_SEARCH_LIMIT:] + self.locals[-_OPERAND_SEARCH_LIMIT:]

    def pick_recent(self, values: Sequence[Value]) -> Value | None:
        """Pick one of `values`, biased towards the newest, or return None if a new value should be created."""
        if not values or not self.draw_bool(self.config.reuse_rate):
            return None
        index = self.draw(2 * len(values))
        return values[-1] if index < len(values) else values[index - len(values)]

    def find_values(self, *categories: str) -> list[Value]:
        views = self.views
        return [v for v in self.get_visible_values() if classify_type(v.type) in categories and v not in views]

    def get_extents(self, value: Value) -> Shape:
        """Return the run-time shape of `value`. In safe mode it has no unknown extent."""
        return self.views.get(value) or require_shaped(value).shape

    def argument(self, type: Type) -> Value:
        """Create a value that is opaque to the compiler."""
        if not self.scope.takes_arguments:
            return self.emit("builtin.unrealized_conversion_cast", (), type)
        value = self.scope.entry.add_arg(type)
        self.scope.values.append(value)
        return value

    def constant(self, number: float, type: Type = INDEX) -> Value:
        """Return `number` as a constant, a splat if `type` is shaped. It is not available to other rules."""
        key = (repr(number), type)
        value = self.scope.constants.get(key)
        if value is None:
            if isinstance(type, ShapedType) and (None in type.shape or not type.ranked):
                return self.value(type)
            value = self.scope.constants[key] = self.emit_literal(edges.make_attribute(number, type), type)
            if type == INDEX:
                self.ranges[value] = (int(number), int(number))
        return value

    def emit_literal(self, attribute: Attribute, type: Type) -> Value:
        self.budget -= 1
        return self.scope.prologue.append(Operation("arith.constant", (), (type,), {"value": attribute})).results[0]

    def emit_bounded_index(self, value: Value, limit: int) -> Value:
        """Emit an index in [0, limit) that depends on the integer `value`."""
        if value.type != INDEX:
            value = self.emit("arith.index_cast", (value,), INDEX)
        result = self.emit("arith.remui", (value, self.constant(limit)), INDEX)
        self.ranges[result] = (0, limit - 1)
        return result
