"""Finds matching brackets in text without parsing it."""

import re
from collections.abc import Iterator
from itertools import pairwise

from fuzzer.ir.scanner import STRING

_BRACKET = re.compile(rf"{STRING}|//.*|->|[<>()\[\]{{}}]")
_OPENER = {")": "(", "]": "[", "}": "{", ">": "<"}


def find_pairs(text: str) -> list[tuple[int, int]]:
    """Return the offsets of the opening and the closing bracket of each pair, the widest pair first."""
    return sorted(_iter_pairs(text), key=lambda pair: pair[0] - pair[1])


def split_items(text: str) -> tuple[str, ...]:
    """Split `text` at the commas that are outside all brackets."""
    pairs = find_pairs(text)
    commas = (match.start() for match in re.finditer(rf"{STRING}|,", text) if match[0] == ",")
    separators = [offset for offset in commas if not any(start < offset < stop for start, stop in pairs)]
    return tuple(text[before + 1 : after].strip() for before, after in pairwise([-1, *separators, len(text)]))


def _iter_pairs(text: str) -> Iterator[tuple[int, int]]:
    open_offsets: dict[str, list[int]] = {opener: [] for opener in _OPENER.values()}
    for match in _BRACKET.finditer(text):
        if match[0] in open_offsets:
            open_offsets[match[0]].append(match.start())
        elif match[0] in _OPENER and open_offsets[_OPENER[match[0]]]:
            yield open_offsets[_OPENER[match[0]]].pop(), match.start()
