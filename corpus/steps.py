"""Resolves a command, from the words after `--` or from a RUN line, to a target and its settings."""

import os
import re
import shutil
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

from corpus import lit
from corpus.input_decoding import STDIN
from fuzzer.case import Pipeline
from fuzzer.errors import ZerostepError
from fuzzer.execution.limits import Limits
from fuzzer.targets import BUILTIN, TargetSpec
from fuzzer.targets.flags import get_flag_name
from fuzzer.targets.response_files import expand_response_files
from fuzzer.targets.target import Target

_UNREGISTERED = "--allow-unregistered-dialect"
_ALLOWS_UNREGISTERED = re.compile(rf"{_UNREGISTERED}(=(1|true|True|TRUE))?")
_SERIAL = "--mlir-disable-threading"
# A RUN line may set these, since they select only the format of the output.
_OUTPUT_FORMAT = re.compile(r"--(emit-bytecode.*|mlir-(elide-.*|print-(op-generic|local-scope|debuginfo)))(=.*)?")
# Omitting these from a RUN line skips none of the compiler's work on the program.
_REDUNDANT = re.compile(
    rf"{_SERIAL}(=(1|true))?|--?(o|verify-(diagnostics|each)|output-split-marker"
    r"|mlir-(timing.*|pass-pipeline-(crash|local)-reproducer))(=.*)?"
)
_BUILTIN_DEFAULTS = re.compile(rf"{_SERIAL}|--(verify-each|mlir-print-(op-generic|local-scope))")


@dataclass(frozen=True, slots=True)
class Step:
    """One run of a compiler."""

    tool: str
    target: Target
    settings: lit.OptFlags
    flags: tuple[str, ...] = ()  # The words of `settings.others` that `target` passes to the tool.
    omitted_words: tuple[str, ...] = ()  # The words that are not passed, and could affect the verdict.


@dataclass(frozen=True, slots=True)
class StepResolver:
    """Holds the command-line options that apply to every step of the file `file_name`."""

    file_name: str
    target_name: str | None
    limits: Limits
    revert: tuple[str, ...]

    def resolve_arguments(self, argv: Sequence[str]) -> Step:
        """Return the step for `argv`, the words after `--`. With `target_name`, they can be flags alone."""
        command = lit.Command("", tuple(argv)) if argv[0].startswith(("-", "@")) else lit.Command.from_argv(argv)
        if not (tool := self.target_name or command.tool):
            raise ZerostepError(f"name the tool before its flags, as in `-- mlir-opt {argv[0]}`, or with --target")
        base_target = _open_cached_target(TargetSpec(tool, limits=self.limits))
        # A tool that is not built on mlir-opt's driver can give `@` another meaning.
        pairs = pairwise(["", *(expand_response_files(command.words) if base_target.passes else command.words)])
        words = [word for previous, word in pairs if previous == "-o" or not self._is_input_path(word)]
        settings = (
            lit.read_flags(words, base_target.passes) if base_target.passes else lit.OptFlags(others=tuple(words))
        )
        flags = settings.others
        if tool == BUILTIN:
            flags = tuple(word for word in flags if not _BUILTIN_DEFAULTS.fullmatch(word))
        if base_target.passes:
            _require_flags(base_target, tool, flags)
        step = self._create_step(tool, settings, flags)
        return replace(step, target=step.target.with_writable_paths(words, read_only=[self.file_name]))

    def resolve_run_commands(self, commands: Sequence[lit.Command]) -> Step:
        """Return one step that runs the passes of all `commands`, which come from RUN lines and name one tool."""
        tool = self.target_name or self._require_allowed_tool(commands[0].tool)
        base_target = _open_cached_target(TargetSpec(tool, limits=self.limits))
        settings = lit.read_pipe(commands, base_target.passes or _AnyPass(), os.path.abspath(self.file_name))
        _require_flags(base_target, tool, settings.others)
        flags, omitted_words = [], []
        for word in dict.fromkeys(settings.others):
            if _ALLOWS_UNREGISTERED.fullmatch(word):
                flags.append(_UNREGISTERED)
            elif _OUTPUT_FORMAT.fullmatch(word) and tool != BUILTIN:
                flags.append(word)
            elif not (_REDUNDANT.fullmatch(word) or _BUILTIN_DEFAULTS.fullmatch(word)):
                omitted_words.append(word)
        if tool != BUILTIN:
            settings = replace(settings, revert=())
        return replace(self._create_step(tool, settings, tuple(flags)), omitted_words=tuple(omitted_words))

    def resolve_default(self) -> Step:
        """Return the step for a file without RUN lines, which runs the `mlir_reproducer` resource of each chunk."""
        if not self.target_name:
            raise ZerostepError(
                f"{self.file_name} has no RUN line that names a tool. Add --target TOOL, or `-- TOOL FLAG...`."
            )
        return self._create_step(self.target_name, lit.OptFlags(run_reproducer=True, split=lit.SPLIT_MARKER), ())

    def _create_step(self, tool: str, settings: lit.OptFlags, flags: tuple[str, ...]) -> Step:
        spec = TargetSpec(tool, flags, self.limits, (*self.revert, *settings.revert), trust_flags=False)
        return Step(tool, _open_cached_target(spec), settings, flags)

    def _is_input_path(self, word: str) -> bool:
        """A pasted command also names the input file, possibly by another path."""
        if self.file_name == STDIN:
            return word in ("%s", "-")
        return word == "%s" or os.path.abspath(word) == os.path.abspath(self.file_name)

    def _require_allowed_tool(self, tool: str) -> str:
        if tool != BUILTIN and not lit.OPT_NAME.fullmatch(tool):
            raise ZerostepError(
                f"{self.file_name} names {tool!r}, but a file can name only a plain *-opt tool. Add --target TOOL."
            )
        if tool != BUILTIN and not shutil.which(tool):
            raise ZerostepError(
                f"{self.file_name} names {tool}, which is not on PATH. Specify the tool with --target TOOL."
            )
        return tool


def require_passes(step: Step, pipeline: Pipeline) -> None:
    """Raise ZerostepError if `pipeline` has a pass that the tool of `step` lacks."""
    for name in (pass_.name for pass_ in pipeline.passes):
        if not can_run_pass(step.target, name):
            raise _create_unknown_name_error(step.target, step.tool, name, "pass")


def can_run_pass(target: Target, name: str) -> bool:
    """A pass becomes the flag `--NAME=OPTIONS`, so an unchecked `name` could set any flag of the tool."""
    return name in target.passes if target.passes else not lit.is_unsafe(name.lstrip("-"))


def _open_cached_target(spec: TargetSpec) -> Target:
    """Like `spec.open()`, but read the tool's `--help` once for all files that name it."""
    return _open_target(spec, os.getcwd())


@lru_cache(maxsize=64)
def _open_target(spec: TargetSpec, _working_directory: str) -> Target:
    """`_working_directory` is in the cache key because a target resolves relative paths against it."""
    base_spec = TargetSpec(spec.name, limits=spec.limits, revert=spec.revert)
    if spec == base_spec:
        return spec.open()
    target = _open_cached_target(base_spec)
    return target.with_flags(spec.flags, trusted=spec.trust_flags) if spec.flags else target


class _AnyPass(Container[str]):
    """The pass names of a tool that does not list its passes."""

    def __contains__(self, name: object) -> bool:
        return not _is_driver_flag(f"--{name}") and not lit.is_unsafe(str(name))


def _is_driver_flag(flag: str) -> bool:
    """Whether `flag` is one that mlir-opt's driver defines and that is handled identically for every tool."""
    return any(pattern.fullmatch(flag) for pattern in (_ALLOWS_UNREGISTERED, _OUTPUT_FORMAT, _REDUNDANT))


def _require_flags(target: Target, tool: str, words: Sequence[str]) -> None:
    for word in words:
        name = get_flag_name(word)
        if name and not _is_driver_flag(word) and not target.has_flag(name):
            raise _create_unknown_name_error(target, tool, name, "pass or flag")


def _create_unknown_name_error(target: Target, tool: str, name: str, category: str) -> ZerostepError:
    import difflib

    tool, help_command = ("the built-in engine", "zerostep opt") if tool == BUILTIN else (tool, tool)
    matches = difflib.get_close_matches(name, list(target.passes), 1, 0.75)
    remedy = f"Did you mean {matches[0]!r}?" if matches else f"`{help_command} --help` lists its passes."
    return ZerostepError(f"{tool} has no {category} {name!r}. {remedy}")
