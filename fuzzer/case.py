"""The data types that the layers exchange."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import groupby

import msgspec

from fuzzer import dialects
from fuzzer.errors import ZerostepError
from fuzzer.ir.core import Module

MAX_PIPELINE_DEPTH = 32
DEFAULT_ROOT = "builtin.module"


class Program:
    """A program as text, as IR, or both. The missing form is computed on first access."""

    __slots__ = ("_module", "_text")

    def __init__(self, source: str | Module) -> None:
        self._text = source if isinstance(source, str) else None
        self._module = None if isinstance(source, str) else source

    @property
    def text(self) -> str:
        if self._text is None:
            self._text = dialects.generic_text(self.module)
        return self._text

    @property
    def module(self) -> Module:
        """It is shared, so clone it before modifying it. Raises ParseError."""
        if self._module is None:
            self._module = dialects.parse(self.text)
        return self._module

    def __reduce__(self) -> tuple[type[Program], tuple[str]]:
        return Program, (self.text,)

    def __repr__(self) -> str:
        return f"Program({self.text!r})"


@dataclass(frozen=True, slots=True)
class Pass:
    name: str
    options: tuple[tuple[str, str], ...] = ()  # An option with no `=` has the value "".
    anchor: tuple[str, ...] = ()  # The ops that it is nested under, below the outermost module.

    @property
    def option_text(self) -> str:
        return " ".join(f"{name}={value}" if value else name for name, value in self.options)

    @property
    def flag(self) -> str:
        return f"--{self.name}={self.option_text}" if self.options else f"--{self.name}"

    def __str__(self) -> str:
        return f"{self.name}{{{self.option_text}}}" if self.options else self.name


@dataclass(frozen=True, slots=True)
class Pipeline:
    passes: tuple[Pass, ...] = ()
    root: str = DEFAULT_ROOT

    @staticmethod
    def parse(text: str) -> Pipeline:
        """Parse the value of `--pass-pipeline`."""
        match = re.fullmatch(r"\s*([\w.]+)\s*\((.*)\)\s*", text, re.DOTALL)
        if not match:
            raise ZerostepError(f"a pass pipeline looks like 'builtin.module(cse)', not {text!r}")
        return Pipeline(tuple(_parse_passes(match[2], ())), match[1])

    def __str__(self) -> str:
        """Return the value of `--pass-pipeline`."""
        return f"{self.root}({_format_passes(self.passes, 0)})"


def parse_options(text: str) -> tuple[tuple[str, str], ...]:
    """Parse pass options such as `a=1 b={c,d} e`."""
    pairs = (item.partition("=") for item in _split_top_level(text, " \t\n"))
    return tuple((name, value) for name, _, value in pairs)


def _split_top_level(text: str, separators: str) -> list[str]:
    """Split `text` at the `separators` that are outside brackets and quotes."""
    items, start, depth = [], 0, 0
    for match in re.finditer(r"\"[^\"]*\"|'[^']*'|\W", text):
        depth += (match[0] in "({[") - (match[0] in ")}]")
        if depth == 0 and match[0] in separators:
            items.append(text[start : match.start()])
            start = match.end()
    if depth:
        raise ZerostepError(f"the brackets of {text!r} do not match")
    return [item.strip() for item in [*items, text[start:]] if item.strip()]


def _parse_passes(text: str, anchor: tuple[str, ...]) -> Iterator[Pass]:
    if len(anchor) > MAX_PIPELINE_DEPTH:
        raise ZerostepError(f"the pipeline is nested more than {MAX_PIPELINE_DEPTH} deep, which is the limit")
    for item in _split_top_level(text, ","):
        match = re.fullmatch(r"([\w.-]+)\s*(?:\((.*)\)|\{(.*)\})?", item, re.DOTALL)
        if not match:
            raise ZerostepError(f"{item!r} is neither a pass nor a nested pipeline")
        if match[2] is None:
            yield Pass(match[1], parse_options(match[3] or ""), anchor)
        else:
            yield from _parse_passes(match[2], (*anchor, match[1]))


def _format_passes(passes: tuple[Pass, ...], depth: int) -> str:
    parts: list[str] = []
    for anchor, group in groupby(passes, lambda pass_: pass_.anchor[depth : depth + 1]):
        members = tuple(group)
        parts.extend([f"{anchor[0]}({_format_passes(members, depth + 1)})"] if anchor else map(str, members))
    return ",".join(parts)


@dataclass(frozen=True, slots=True)
class OptionInfo:
    name: str
    type: str  # As `--help` prints it, such as "int", "ulong" or "string"; "bool" for a flag; "enum" with `values`.
    description: str = ""
    values: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class PassInfo:
    """A pass, or a named pipeline, as its target describes it."""

    name: str
    description: str = ""
    options: tuple[OptionInfo, ...] = ()
    is_pipeline: bool = False


@dataclass(frozen=True, slots=True)
class Case:
    program: Program
    pipeline: Pipeline


class ExitKind(StrEnum):
    OUTPUT = "output"
    REJECTED = "rejected"  # The input does not parse or verify, or the pipeline cannot be built.
    DECLINED = "declined"  # A pass failed with a diagnostic.
    INVALID_OUTPUT = "invalid-output"
    CRASHED = "crashed"
    TIMED_OUT = "timed-out"
    OUT_OF_MEMORY = "out-of-memory"


@dataclass(frozen=True, slots=True)
class Outcome:
    """The result of running one case on a target."""

    status: ExitKind
    output: Program | None = None  # In the generic form, if it was requested.
    log: str = ""
    signal: str = ""  # Such as "SIGFPE".
    changed_by: tuple[str, ...] = ()  # The passes that changed the program, if the target reports them.
    missing_output: str = ""  # Why there is no IR although the tool exited with status 0. Such a run was not checked.


class FailureKind(StrEnum):
    """In descending order of priority."""

    WRONG_RESULT = "wrong-result"
    SANITIZER = "sanitizer"
    CRASH = "crash"
    INVALID_OUTPUT = "invalid-output"
    HANG = "hang"
    OUT_OF_MEMORY = "out-of-memory"


RESOURCE_LIMIT_KINDS = (FailureKind.HANG, FailureKind.OUT_OF_MEMORY)
"""The failures that exceed a resource limit."""


class Mismatch(msgspec.Struct, frozen=True):
    """The evidence for a wrong result. Each `name` is a stored key, and must not change."""

    expected: str = msgspec.field(name="right")
    actual: str = msgspec.field(name="wrong")
    before: str = msgspec.field(name="before", default="")  # The input of the blamed pass.
    after: str = msgspec.field(name="after", default="")  # Its output.
    confirmed: bool = msgspec.field(name="confirmed", default=False)  # mlir-runner gives the wrong value too.


@dataclass(frozen=True, slots=True)
class Failure:
    """`dedup_key` is cheap to compute, and valid for one build. Confirmation sets the fields after it."""

    kind: FailureKind
    dedup_key: str
    signature: str = ""  # Identifies the bug across builds. Equal signatures are one finding.
    title: str = ""
    blamed_pass: str = ""
    log: str = field(default="", repr=False)
    stack: tuple[str, ...] = field(default=(), repr=False)  # The significant frames, innermost first.
    mismatch: Mismatch | None = None

    @property
    def evidence(self) -> str:
        """The suffix of a wrong result's key. In ascending order: undefined behavior, new poison, a wrong value."""
        return self.dedup_key.rpartition(":")[2] if self.kind is FailureKind.WRONG_RESULT else ""


@dataclass(frozen=True, slots=True)
class Verdict:
    """The oracle's classification of one case."""

    case: Case  # From `confirm`: the case that reproduces in isolation, possibly with an added `@main`.
    outcome: Outcome
    failure: Failure | None = None
    inconclusive: str = ""  # Why the results could not be compared, as a fixed phrase.
