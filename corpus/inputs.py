"""Resolves `FILE [--target TOOL] [-- TOOL FLAG...]` to targets and the cases to run on them."""

import os
import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from corpus import lit
from corpus.input_decoding import MAX_BYTES, Source, read_source
from corpus.lit_dataflow import Part
from corpus.reproducer import format_command
from corpus.run_plan import Run, RunPlan, plan_run_lines
from corpus.steps import Step, StepResolver, require_passes
from fuzzer.case import Case, Pipeline, Program
from fuzzer.errors import ZerostepError
from fuzzer.execution.limits import Limits
from fuzzer.targets import BUILTIN
from fuzzer.targets.target import Target

MAX_CASES = 100_000

_PARTS_DIRECTORY = "parts"


class Origin(NamedTuple):
    """The source of the program of a case."""

    line: int = 0  # The number of lines of the file above it.
    marker: str = ""  # The value of `--split-input-file`; empty if the text was not split.
    part_name: str = ""  # Its `split-file` part.
    upstream: str = ""  # The shell command that prints it, if it is the output of another tool.


@dataclass(frozen=True, slots=True)
class Input:
    """The cases of one file for one target."""

    name: str
    tool: str
    target: Target
    cases: tuple[Case, ...]
    origins: tuple[Origin, ...]  # One for each case.

    def build_command(self, index: int) -> list[str]:
        """Return the argv that runs case `index`, once the path of the file that contains it is appended."""
        argv, marker = self.target.build_command(self.cases[index].pipeline), self.origins[index].marker
        if marker:
            argv.append("--split-input-file" + ("" if marker == lit.SPLIT_MARKER else f"={marker}"))
        return argv

    def format_command(self, index: int) -> str:
        """Return the shell command that runs case `index`, starting from the file itself."""
        argv, origin = self.build_command(index), self.origins[index]
        if origin.upstream:
            return f"{origin.upstream} | {format_command(argv, '-')}"
        if origin.part_name:
            extraction = shlex.join(["split-file", self.name, _PARTS_DIRECTORY])
            return f"{extraction} && {format_command(argv, f'{_PARTS_DIRECTORY}/{origin.part_name}')}"
        return format_command(argv, self.name)


@dataclass(frozen=True, slots=True)
class InputFile:
    source: Source
    inputs: tuple[Input, ...]  # One for each target. Empty for bytecode that the tool cannot print as text.
    runs: tuple[Run, ...]
    unchecked: tuple[str, ...]  # One message for each command or flag of the RUN lines that is not run.

    @property
    def targets(self) -> list[Target]:
        """The distinct targets of `runs`, starting with that of the first command."""
        return list(dict.fromkeys(step.target for run in self.runs for step in (run.merged, *run.steps[1:])))


def load_file(
    file: str | Source,
    argv: Sequence[str] = (),
    *,
    target: str | None = None,
    limits: Limits | None = None,
    revert: Sequence[str] = (),
    max_bytes: int = MAX_BYTES,
) -> InputFile:
    """`argv` is the words after `--`. `examination.examine_file` runs the result."""
    source = file if isinstance(file, Source) else read_source(file, max_bytes)
    text = "" if source.is_bytecode else source.decode_text()
    if not source.is_bytecode and (not text or text.isspace()):  # Usually the output of a command that failed.
        raise ZerostepError(f"{source.name} is empty. To run passes on an empty module, write `module {{}}` in it.")
    target = target or (BUILTIN if revert and not argv else None)
    resolver = StepResolver(source.name, target, limits or Limits(), tuple(revert))
    if argv:
        plan = RunPlan([Run(Part(text), resolver.resolve_arguments(argv))])
    else:
        plan = plan_run_lines(text, os.path.basename(source.name), resolver)
    if source.is_bytecode:
        step = plan.runs[0].merged
        if step.tool == BUILTIN:
            raise source.create_bytecode_error(None)
        if not (printed := step.target.reprint_program(source.create_program(), generic=False)):
            return InputFile(source, (), tuple(plan.runs), ())
        plan.runs = [Run(Part(printed.text), step)]
    inputs = create_inputs(source.name, [(run.part, run.merged) for run in plan.runs])
    return InputFile(source, inputs, tuple(plan.runs), tuple(dict.fromkeys(plan.unchecked)))


def create_inputs(name: str, runs: Iterable[tuple[Part, Step]]) -> tuple[Input, ...]:
    """Return one Input for each target in `runs`, with a case for each distinct chunk and pipeline."""
    distinct = {(part, step.target, replace(step.settings, others=())): step for part, step in runs}
    split_text = cache(lit.split_chunks)
    case_count = sum(len(split_text(part.text, settings.split)) for part, _, settings in distinct)
    if case_count > MAX_CASES:
        raise ZerostepError(
            f"the parts and RUN lines make {case_count:,} cases, and {MAX_CASES:,} is the limit. Split the file."
        )
    groups: dict[tuple[str, Target], list[tuple[Case, Origin]]] = {}
    for (part, target, settings), step in distinct.items():
        cases = list(_create_cases(part, split_text(part.text, settings.split), settings))
        for pipeline in dict.fromkeys(case.pipeline for case, _ in cases):
            require_passes(step, pipeline)
        groups.setdefault((step.tool, target), []).extend(cases)
    return tuple(
        Input(name, tool, target, tuple(case for case, _ in pairs), tuple(origin for _, origin in pairs))
        for (tool, target), pairs in groups.items()
    )


def _create_cases(part: Part, chunks: list[lit.Chunk], settings: lit.OptFlags) -> Iterator[tuple[Case, Origin]]:
    marker = settings.split if settings.split in part.text else ""
    for chunk in chunks:
        text, pipeline = chunk.text, settings.pipeline
        if settings.run_reproducer or not pipeline.passes:
            text, embedded = lit.take_reproducer(text)
            pipeline = Pipeline(embedded.passes + pipeline.passes, embedded.root) if embedded else pipeline
        yield Case(Program(text), pipeline), Origin(part.line + chunk.line, marker, part.name)
