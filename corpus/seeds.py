"""Loads the user's lit tests as seed programs. The files are never modified."""

import math
import random
import re
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from corpus import lit
from corpus.input_decoding import find_programs, read_source
from fuzzer import dialects
from fuzzer.case import Case, ExitKind, Pass, Pipeline, Program
from fuzzer.errors import ZerostepError
from fuzzer.execution.cancellation import CancellationError, cancel_when, raise_if_cancelled
from fuzzer.ir.core import Module
from fuzzer.ir.queries import collect_symbol_references
from fuzzer.ir.verifier import get_symbol_name
from fuzzer.targets.target import Target

MAX_FILE_BYTES = 2 << 20
_MAX_UNSPLIT_LENGTH = 1_200  # A longer program is split into one seed for each symbol.
_MAX_SPLIT_LENGTH = 2 * MAX_FILE_BYTES  # Seeds repeat shared symbols, so their total can be quadratic.
_MAX_PIPELINES = 3
_MAX_BATCH_FILES = 100
_MAX_BATCH_BYTES = 256 << 10
_ALARM_DELAY = 0.3  # After the deadline, so that a running subprocess is cancelled normally first.
_PARSE_TIMEOUT = 2  # A test that takes longer to parse and print would slow every case made from it.
_COMMENT_LINE = re.compile(r"^[ \t]*//.*\n?", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Seed:
    text: str  # In the generic form.
    pipelines: tuple[tuple[Pass, ...], ...]  # From its RUN lines.


@dataclass(frozen=True, slots=True)
class Seeds:
    seeds: tuple[Seed, ...]
    accepted_count: int  # The number of chunks that the target parses.
    skipped_count: int  # The number of rejected chunks and unreadable files.
    unread_count: int  # The number of files that remained at the deadline.
    errors: tuple[str, ...]  # The error message of each unreadable file.


def read_seeds(
    paths: Iterable[Path], target: Target, *, deadline: float, shuffle: int, clock: Callable[[], float] = time.monotonic
) -> Seeds:
    """`shuffle` is the random seed of the file order, so that short runs read different parts of a large corpus."""
    files = sorted({file for path in paths for file in _list_files(path)})
    random.Random(shuffle).shuffle(files)
    files.sort(key=lambda file: _get_size(file) > _MAX_BATCH_BYTES)  # One large file can take all of the time.
    seeds: dict[str, Seed] = {}
    complaints: list[str] = []
    accepted_count = rejected_count = read_count = 0
    with suppress(CancellationError), cancel_when(lambda: clock() >= deadline), _interrupt_after(deadline - clock()):
        for batch in _batch_files(files):
            chunks: list[Seed] = []
            for file in batch:
                raise_if_cancelled()
                try:
                    chunks += _read_chunks(file, target)
                except ZerostepError as error:
                    complaints.append(str(error))
            cases = [Case(Program(chunk.text), Pipeline()) for chunk in chunks]
            outcomes = target.run_cases(cases, output=True, timeout=min(_PARSE_TIMEOUT, target.limits.timeout))
            for chunk, outcome in zip(chunks, outcomes, strict=True):
                raise_if_cancelled()
                if outcome.status is ExitKind.OUTPUT and outcome.output:
                    seeds.update((text, Seed(text, chunk.pipelines)) for text in _split_by_symbol(outcome.output))
                    accepted_count += 1
                else:
                    rejected_count += 1
            read_count += len(batch)
    skipped_count = rejected_count + len(complaints)
    return Seeds(tuple(seeds.values()), accepted_count, skipped_count, len(files) - read_count, tuple(complaints))


@contextmanager
def _interrupt_after(timeout: float) -> Iterator[None]:
    """Raise CancellationError soon after `timeout`, even inside the parser, which takes seconds for a large file."""
    if math.isinf(timeout) or threading.current_thread() is not threading.main_thread():
        yield
        return

    def raise_cancellation(*_: object) -> None:
        raise CancellationError

    previous_handler = signal.signal(signal.SIGALRM, raise_cancellation)
    signal.setitimer(signal.ITIMER_REAL, max(timeout, 0) + _ALARM_DELAY)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous_handler)


def _get_size(file: Path) -> int:
    with suppress(OSError):  # `read_source` reports the error.
        return file.stat().st_size
    return 0


def _batch_files(files: list[Path]) -> Iterator[list[Path]]:
    batch: list[Path] = []
    byte_count = 0
    for file in files:
        batch.append(file)
        byte_count += _get_size(file)
        if len(batch) == _MAX_BATCH_FILES or byte_count >= _MAX_BATCH_BYTES or file is files[-1]:
            yield batch
            batch, byte_count = [], 0


def _list_files(path: Path) -> list[Path]:
    if not (files := find_programs(path)):
        raise ZerostepError(f"the corpus {path} contains no .mlir or .mlirbc file")
    return files


def _read_chunks(file: Path, target: Target) -> list[Seed]:
    """Return the chunks of `file` in their original syntax, without comment lines."""
    text = read_source(file, MAX_FILE_BYTES).convert_to_text(target)
    pipelines = tuple(
        tuple(_drop_unknown_options(pass_, target) for pass_ in pipeline.passes)
        for pipeline in lit.find_pipelines(text, target.passes)[:_MAX_PIPELINES]
    )
    return [Seed(_COMMENT_LINE.sub("", chunk.text), pipelines) for chunk in lit.split_chunks(text) if chunk.text]


def _drop_unknown_options(pass_: Pass, target: Target) -> Pass:
    known_names = {option.name for option in target.passes[pass_.name].options}
    return replace(pass_, options=tuple((name, value) for name, value in pass_.options if name in known_names))


def _split_by_symbol(program: Program) -> Iterator[str]:
    """Yield a short program whole. For a long one, yield a module for each symbol and its dependencies."""
    try:
        module = program.module
    except ZerostepError:
        return
    symbols = {name: op for op in module.body.ops if (name := get_symbol_name(op))}
    if len(program.text) <= _MAX_UNSPLIT_LENGTH or len(symbols) < max(2, len(module.body.ops)):
        yield dialects.generic_text(module)  # This expands aliases, so that the seed can be batched with others.
        return
    references = {
        name: {reference for op in symbol.walk() for reference in collect_symbol_references(op) if reference in symbols}
        for name, symbol in symbols.items()
    }
    total_length = 0
    for root_name in symbols:
        part = Module(symbols[name].clone() for name in reversed(_collect_dependencies(root_name, references)))
        part.attrs, part.aliases, part.resources = module.attrs, module.aliases, module.resources
        yield (text := dialects.generic_text(part))
        if (total_length := total_length + len(text)) > _MAX_SPLIT_LENGTH:
            return


def _collect_dependencies(root_name: str, references: Mapping[str, set[str]]) -> list[str]:
    """Return `root_name` and the symbols that are reachable from it, in breadth-first order."""
    names, visited = [root_name], {root_name}
    for name in names:
        names += sorted(references[name] - visited)
        visited |= references[name]
    return names
