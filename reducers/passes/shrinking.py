"""Smaller variants of numbers and lists."""

from collections.abc import Iterator

from fuzzer.ir.types import DYNAMIC

# The search takes the first of these that reproduces the failure, so a number needs one step and not one per bit.
_PREFERRED_NUMBERS = (1, 0, 2, 3, 4, 8, 16, 100, 1 << 16, 1 << 32)
_MAX_SPAN_COUNT = 32


def list_smaller_numbers(number: int) -> list[int]:
    if number in (0, 1, DYNAMIC):
        return []
    values = [value for value in _PREFERRED_NUMBERS if value < abs(number) or value == -number]
    return values + [-value for value in values if 0 < value < -number]


def iter_spans(count: int) -> Iterator[tuple[int, int]]:
    """Yield `range(count)` as (start, stop), then its halves, quarters and so on, later spans first."""
    size = count
    while size:
        yield from ((start, min(start + size, count)) for start in reversed(range(0, count, size)))
        size = (size + 1) // 2 if size > 1 else 0


def iter_coarse_spans(count: int) -> Iterator[tuple[int, int]]:
    """Like `iter_spans`, without the spans that are shorter than `count / _MAX_SPAN_COUNT`."""
    return ((start, stop) for start, stop in iter_spans(count) if (stop - start) * _MAX_SPAN_COUNT >= count)


def iter_shorter_tuples[T](items: tuple[T, ...]) -> Iterator[tuple[T, ...]]:
    return (items[:start] + items[stop:] for start, stop in iter_coarse_spans(len(items)))
