"""A program as the search handles it. Scanning its text is several times cheaper than parsing it."""

import re
import sys
from dataclasses import dataclass
from functools import lru_cache

from fuzzer.case import Program
from fuzzer.generators.registry import Rule
from fuzzer.ir.queries import scan_op_names

# In characters. The duration of a case, and its probability of triggering a known crash, grow with its length.
SMALL_PROGRAM_LENGTH = 6_000

# Derived data is many times larger than the text, so it is cached for the inputs and outputs of one batch only.
_CACHE_SIZE = 2500
_TYPE_TOKEN = re.compile(r"[<x][0?*](?=x)|x\[|strided|sparse|complex<|vector<|dense_resource|[su]?i\d+\b|f\d\w*")


@dataclass(frozen=True, eq=False, slots=True)
class ProgramInput:
    text: str  # In the generic form.
    rules: tuple[Rule, ...] = ()  # The rules that generated it, if they were a subset.

    @property
    def op_names(self) -> tuple[str, ...]:
        return _scan_op_names(self)

    @property
    def distinct_op_names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.op_names))

    @property
    def input_features(self) -> frozenset[str]:
        """The op names and type tokens, on which a crash may depend."""
        return _scan_input_features(self)

    @property
    def program(self) -> Program:
        return _create_program(self)


@lru_cache(_CACHE_SIZE)
def _scan_op_names(source: ProgramInput) -> tuple[str, ...]:
    return tuple(map(sys.intern, scan_op_names(source.text)))


@lru_cache(_CACHE_SIZE)
def _scan_input_features(source: ProgramInput) -> frozenset[str]:
    return frozenset((*source.op_names, *_TYPE_TOKEN.findall(source.text)))


@lru_cache(256)
def _create_program(source: ProgramInput) -> Program:
    return Program(source.text)
