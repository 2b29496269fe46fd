"""The only source of randomness for generators."""

import random
from bisect import bisect
from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True, eq=False)
class Choices:
    """Every draw derives from one primitive, an integer in [0, n). Zero must be the simplest choice and end loops."""

    draw: Callable[[int], int]

    @staticmethod
    def from_seed(seed: int | str) -> Choices:
        draw_float = random.Random(seed).random
        return Choices(lambda n: int(draw_float() * n))

    @staticmethod
    def from_bytes(data: bytes) -> Choices:
        """For a coverage-guided fuzzer. Each draw consumes the bytes it needs, and is 0 once `data` is exhausted."""
        position = 0

        def draw_below(n: int) -> int:
            nonlocal position
            start, position = position, position + ((n - 1).bit_length() + 7) // 8
            return int.from_bytes(data[start:position], "little") % n

        return Choices(draw_below)

    def draw_int(self, low: int, high: int) -> int:
        """Draw from [low, high], a range of at most 2**32 values. Combine several draws for wider numbers."""
        return low + self.draw(high - low + 1)

    def draw_bool(self, probability: float) -> bool:
        return self.draw(256) >= 256 - probability * 256

    def pick[T](self, items: Sequence[T]) -> T:
        return items[self.draw(len(items))]

    def pick_weighted[T](self, items: Sequence[T], cumulative_weights: Sequence[float]) -> T:
        """`cumulative_weights` are the running sums of the weights, as from `itertools.accumulate`."""
        return items[bisect(cumulative_weights, self.draw(65536) / 65536 * cumulative_weights[-1], hi=len(items) - 1)]

    def shuffle[T](self, items: Sequence[T]) -> list[T]:
        remaining = list(items)
        return [remaining.pop(self.draw(len(remaining))) for _ in items]
