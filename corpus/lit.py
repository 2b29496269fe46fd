"""Parses the commands, chunks and pipelines of a lit test or a crash reproducer, without running a shell."""

import re
from collections.abc import Container, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import groupby
from operator import attrgetter
from pathlib import PurePath

from corpus.lit_dataflow import trace_dataflow
from fuzzer.case import Pass, Pipeline, parse_options
from fuzzer.errors import ZerostepError
from fuzzer.targets import BUILTIN
from fuzzer.targets.flags import get_flag_name

SPLIT_MARKER = "// -----"
OPT_NAME = re.compile(r"\w[\w+-]*-opt(-\d[\d.]*)?")

_TEST_PATH = re.compile(r"%[sS]\b")
# Flags whose value may be the next word.
_FLAG_WITH_VALUE = re.compile(
    r"pass-pipeline|p|o|revert|load-(pass|dialect)-plugin|emit-bytecode-version"
    r"|mlir-(elide-.*-if-larger|pass-pipeline-crash-reproducer|timing-display)"
)
_LOADING_FLAG = re.compile(r"load(-.*)?|.*plugin.*")
_WRITING_FLAG = re.compile(
    r"o|.*(crash|generate)-reproducer|.*-to-(file|dir)"
    r"|(?>.*?-(dump|output)-).*(to|file|dir|path)|(log|profile)-actions-to|mlir-print-ir-tree-dir|.*output-file"
)
_DISCARDED_OUTPUT = re.compile(r"-|/dev/null|%t[\w.-]*")
_EXTERNAL_PATH = re.compile(r"""(^|[\s=,{"'])(/|~)|\.\./""")
_READ_ONLY_OPTION = re.compile(r".*(library|libraries).*")
_REPRODUCER_RESOURCE = re.compile(
    r"""//.*+  # Skips comments, since a CHECK line can quote a reproducer.
    | mlir_reproducer \s*:\s* \{ (?://.*+ | [^"{}/])*?
      \bpipeline \s*:\s* "(?P<pipeline>(?:[^"\\]++ | \\.)*+)"
      (?://.*+ | [^{}/])*+ \}""",
    re.VERBOSE,
)
_ESCAPE = re.compile(rb"\\(?:([0-9A-Fa-f]{2})|(.))")
_EMPTY_METADATA = re.compile(r"\{-#\s*external_resources\s*:\s*\{\s*\}\s*#-\}")


@dataclass(frozen=True, slots=True)
class Command:
    tool: str  # As written, or "builtin" for `zerostep opt`.
    words: tuple[str, ...]

    @staticmethod
    def from_argv(argv: Sequence[str]) -> Command:
        if tuple(argv[:2]) == ("zerostep", "opt"):
            return Command(BUILTIN, tuple(argv[2:]))
        return Command(argv[0] if argv else "", tuple(argv[1:]))


@dataclass(frozen=True, slots=True)
class OptFlags:
    """The parsed flags of an mlir-opt command line."""

    pipeline: Pipeline = field(default_factory=Pipeline)
    split: str = ""  # The marker between chunks, if the file is split.
    revert: tuple[str, ...] = ()
    run_reproducer: bool = False
    others: tuple[str, ...] = ()  # The remaining words. Flags are normalized to two dashes.


@dataclass(frozen=True, slots=True)
class Chunk:
    text: str
    line: int  # The number of lines of the file above it.


def parse_run_lines(text: str) -> list[list[Command]]:
    """Return each chain of commands that reads the file, up to the first change of tool."""
    chains = (
        [Command.from_argv(invocation.argv) for invocation in chain.invocations]
        for chain in trace_dataflow(text).chains
    )
    return [list(next(groupby(commands, attrgetter("tool")))[1]) for commands in chains]


def is_opt(tool: str) -> bool:
    return tool == BUILTIN or bool(OPT_NAME.fullmatch(PurePath(tool).name))


def is_unsafe(flag_name: str) -> bool:
    """Whether the flag named `flag_name` loads code or writes a file."""
    return bool(_LOADING_FLAG.fullmatch(flag_name) or _WRITING_FLAG.fullmatch(flag_name))


def read_flags(words: Sequence[str], passes: Container[str]) -> OptFlags:
    pipeline, split, run_reproducer = Pipeline(), "", False
    listed_passes: list[Pass] = []
    revert: list[str] = []
    others: list[str] = []
    remaining_words = iter(words)
    for word in remaining_words:
        name, (_, equals, value) = get_flag_name(word), word.partition("=")
        if not equals and _FLAG_WITH_VALUE.fullmatch(name):
            equals, value = "=", next(remaining_words, "")
        if name in ("pass-pipeline", "p"):
            pipeline = Pipeline.parse(value)
        elif name == "split-input-file":
            split = value or SPLIT_MARKER
        elif name == "revert":
            revert += value.split(",")
        elif name == "run-reproducer":
            run_reproducer = True
        elif name and name in passes:
            listed_passes.append(Pass(name, parse_options(value)))
        elif name:
            others.append(f"{'-' if name == 'o' else '--'}{name}{equals}{value}")
        elif word not in ("%s", "-"):
            others.append(word)
    if listed_passes and pipeline.passes:
        raise ZerostepError(f"--pass-pipeline cannot be combined with --{listed_passes[0].name}. Use only one form.")
    return OptFlags(
        Pipeline(tuple(listed_passes)) if listed_passes else pipeline,
        split,
        tuple(revert),
        run_reproducer,
        tuple(others),
    )


def read_pipe(stages: Sequence[Command], passes: Container[str], test_path: str = "") -> OptFlags:
    """Merge `stages` into one run, with `test_path` for %s. Raises ZerostepError for a flag that a file may not set."""
    runs = [read_flags(stage.words, passes) for stage in stages]
    others = tuple(word for run in runs for word in run.others)
    for word in others:
        name, is_discarded = get_flag_name(word), _DISCARDED_OUTPUT.fullmatch(word.partition("=")[2])
        if _LOADING_FLAG.fullmatch(name) or (_WRITING_FLAG.fullmatch(name) and not is_discarded):
            raise ZerostepError(f"{word!r} in the RUN line would load code or write a file, so it is refused")
    merged = (pass_ for run in runs for pass_ in run.pipeline.passes)
    substituted = (_substitute_paths(pass_, PurePath(test_path)) if test_path else pass_ for pass_ in merged)
    pipeline = replace(runs[0].pipeline, passes=tuple(substituted))
    _require_local_paths(pipeline)
    return replace(runs[0], pipeline=pipeline, others=others)


def split_chunks(text: str, marker: str = SPLIT_MARKER) -> list[Chunk]:
    """Split `text` as `--split-input-file` does, and omit the chunks that contain only comments."""
    chunks, line = [], 0
    # A longer row of dashes is a decorative comment, and the text after a marker on its line is not IR.
    for chunk_text in re.split(f"{re.escape(marker)}(?!-).*\n?", text) if marker else [text]:
        if re.search(r"^[ \t]*(?!//)\S", chunk_text, re.M):
            chunks.append(Chunk(chunk_text, line))
        line += chunk_text.count("\n") + 1
    return chunks or [Chunk("", 0)]


def take_reproducer(text: str) -> tuple[str, Pipeline | None]:
    """Return `text` without its `mlir_reproducer` resource, and the pipeline of that resource."""
    resources = (match for match in _REPRODUCER_RESOURCE.finditer(text) if match["pipeline"] is not None)
    if "mlir_reproducer" not in text or not (resource := next(resources, None)):
        return text, None
    pipeline = Pipeline.parse(_unescape_string(resource["pipeline"]))
    _require_local_paths(pipeline)
    stripped_text, removed_count = _EMPTY_METADATA.subn("", text[: resource.start()] + text[resource.end() :])
    return stripped_text if removed_count else text, pipeline


def find_pipelines(text: str, passes: Container[str]) -> list[Pipeline]:
    """Return the distinct pipelines in `text`, restricted to `passes`. Invalid and unsafe commands are skipped."""
    parsed: list[Pipeline] = []
    with suppress(ZerostepError):
        for stages in parse_run_lines(text):
            with suppress(ZerostepError):
                parsed.append(read_pipe(stages, passes).pipeline)
    with suppress(ZerostepError):
        parsed.append(take_reproducer(text)[1] or Pipeline())
    restricted = []
    for pipeline in parsed:
        if known := tuple(pass_ for pass_ in pipeline.passes if pass_.name in passes and "%" not in pass_.option_text):
            restricted.append(replace(pipeline, passes=known))
    return list(dict.fromkeys(restricted))


def _substitute_paths(pass_: Pass, test_path: PurePath) -> Pass:
    """Replace %s and %S in the options of `pass_`. A value that gains a space is quoted, since a space would end it."""

    def substitute_value(value: str) -> str:
        expanded = _TEST_PATH.sub(lambda match: str(test_path if match[0] == "%s" else test_path.parent), value)
        needs_quotes = expanded.count(" ") > value.count(" ") and not value.startswith(("'", '"', "{"))
        return f'"{expanded}"' if needs_quotes else expanded

    return replace(pass_, options=tuple((name, substitute_value(value)) for name, value in pass_.options))


def _unescape_string(string: str) -> str:
    """Return the value of an MLIR string literal, in which each escape denotes one byte."""

    def decode_escape(escape: re.Match[bytes]) -> bytes:
        return bytes([int(escape[1], 16)]) if escape[1] else {b"n": b"\n", b"t": b"\t"}.get(escape[2], escape[2])

    return _ESCAPE.sub(decode_escape, string.encode(errors="replace")).decode(errors="replace")


def _require_local_paths(pipeline: Pipeline) -> None:
    """Raise ZerostepError if a pass option could name an output outside the scratch directory of the run."""
    for pass_ in pipeline.passes:
        for name, value in pass_.options:
            if _EXTERNAL_PATH.search(f"{name}={value}") and not _READ_ONLY_OPTION.fullmatch(name):
                raise ZerostepError(
                    f"the file gives {pass_.name} a path in {name!r}, which it may write to, so it is refused"
                )
