"""Traces a lit test's program through the pipes and temporary files of its RUN lines. Nothing is executed."""

import posixpath
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import compress, islice, product

from corpus.lit_directives import ESCAPED_PERCENT, list_features, read_run_lines, select_branches

MAX_FEATURES = 6  # Every combination of the `%if` features is traced.
MAX_CHAIN_LENGTH = 100

# One shell token: an operator, a word with its quotes and escapes, or an unterminated quote.
_TOKEN = re.compile(
    r"""[\d&]?>>?&?|<|\|\||&&|[|;&]|(?:"(?:[^"\\]|\\.)*+"|'[^']*+'|\\.|[^\s"'\\|&;<>])++|["']""",
)
_OUTPUT_REDIRECTION = re.compile(r"[\d&]?>>?&?")
_ASSIGNMENT = re.compile(r"\w+=.*")
_TEMPORARY_PATH = re.compile(r"%[tT][^\s,;'\"{}()]*")
_PART_SEPARATOR = re.compile(r"^(?://|.)--- (.*)\n?", re.MULTILINE)
# Commands that inspect or edit text. They are not under test, so omitting them leaves nothing unchecked.
_UTILITY = re.compile(
    r"(?i:filecheck)(-\d+)?|count|diff|cmp|[ef]?grep|sed|awk|tr|cut|sort|uniq|head|tail|wc|echo|printf"
    r"|cat|tee|cp|mv|rm|mkdir|touch|ls|test|true|:|cd|split-file(-\d+)?"
)


@dataclass(frozen=True, slots=True)
class Part:
    """The whole test file, or a part that `split-file` extracts from it."""

    text: str
    line: int = 0  # The number of lines above it.
    name: str = ""  # Empty for the whole file.


@dataclass(frozen=True, slots=True)
class Invocation:
    argv: tuple[str, ...]  # Without the input file, redirections and an `-o` that names a temporary file.
    line_number: int = field(compare=False)


@dataclass(frozen=True, slots=True)
class Chain:
    """`invocations[0]` reads `part`, and each later invocation reads the output of the previous one."""

    part: Part
    invocations: tuple[Invocation, ...] = ()


@dataclass(frozen=True, slots=True)
class Dataflow:
    chains: tuple[Chain, ...]
    unchecked: tuple[str, ...]  # One message for each command or setting that `chains` omits.


@dataclass(slots=True)
class _ShellCommand:
    words: list[str] = field(default_factory=list)
    redirections: list[tuple[str, str]] = field(default_factory=list)  # The operator and the path.


def trace_dataflow(text: str, file_name: str = "") -> Dataflow:
    """Return the distinct chains of the RUN lines in `text`, for every combination of `%if` features."""
    run_lines = read_run_lines(text, file_name)
    features = list_features(run_lines)
    chains: list[Chain] = []
    unchecked: list[str] = []
    for mask in islice(product((True, False), repeat=len(features)), 2**MAX_FEATURES):
        tracer, available = _Tracer(Part(text), file_name, chains, unchecked), set(compress(features, mask))
        for line_number, command in run_lines:
            for pipe in _parse_pipes(select_branches(command, available)):
                tracer.trace_pipe(pipe, line_number)
    if len(features) > MAX_FEATURES:
        unchecked.append(f"the %if conditions have {len(features)} features, and only {MAX_FEATURES} were varied")
    return Dataflow(tuple(dict.fromkeys(chains)), tuple(dict.fromkeys(unchecked)))


class _Tracer:
    """Maps paths and pipes to the chains that produce their contents. None represents unknown contents."""

    def __init__(self, test: Part, file_name: str, chains: list[Chain], unchecked: list[str]) -> None:
        self._files: dict[str, Chain | None] = {"%s": Chain(test), f"%S/{file_name}": Chain(test)}
        self._working_directory = ""
        self._chains, self._unchecked = chains, unchecked

    def trace_pipe(self, pipe: list[_ShellCommand], line_number: int) -> None:
        stream: Chain | None = None
        unrecorded: Chain | None = None  # Recorded unless the next command extends it.
        for command in pipe:
            for operator, path in command.redirections:
                stream = self._read_file(path) if operator == "<" else stream
            words, assignments = _strip_prefixes(command.words)
            if not words:
                continue
            if _UTILITY.fullmatch(name := posixpath.basename(words[0])):
                stream = self._trace_utility(name, words[1:], stream)
            else:
                chain, stream = self._trace_tool(words, stream, line_number)
                if unrecorded and (not chain or replace(chain, invocations=chain.invocations[:-1]) != unrecorded):
                    self._chains.append(unrecorded)
                unrecorded = chain
                self._unchecked += (f"line {line_number}: {word} was not set" for word in assignments)
            stream = self._redirect_output(command, stream)
        if unrecorded:
            self._chains.append(unrecorded)

    def _trace_tool(self, words: list[str], stdin: Chain | None, line_number: int) -> tuple[Chain | None, Chain | None]:
        """Return the chain that ends in the command `words`, and the contents of its stdout."""
        argv, sources, output_path = words[:1], [], "-"
        arguments = iter(words[1:])
        for word in arguments:
            if word.partition("=")[0] in ("-o", "--o"):
                output_path = word.partition("=")[2] or next(arguments, "")
                if not _TEMPORARY_PATH.match(self._resolve_path(output_path)):
                    argv += ["-o", output_path]
            elif self._resolve_path(word) in self._files:
                sources.append(self._read_file(word))
            elif word != "-":
                argv.append(word)
        source, *other_sources = sources or [stdin]
        paths = (self._resolve_path(path) for word in argv for path in _TEMPORARY_PATH.findall(word))
        chain = None
        if not source or other_sources:
            self._unchecked.append(f"line {line_number}: {argv[0]} was not run, because its input is not in this file")
        elif path := next(filter(self._read_file, paths), None):
            self._unchecked.append(f"line {line_number}: {argv[0]} was not run, because a flag reads {path}")
        elif len(source.invocations) >= MAX_CHAIN_LENGTH:
            self._unchecked.append(f"line {line_number}: {argv[0]} was not run, after {MAX_CHAIN_LENGTH} chained runs")
        else:
            invocation = Invocation(tuple(word.replace(ESCAPED_PERCENT, "%") for word in argv), line_number)
            chain = replace(source, invocations=(*source.invocations, invocation))
        if output_path == "-":
            return chain, chain
        self._write_file(output_path, chain)
        return chain, None

    def _trace_utility(self, name: str, arguments: list[str], stdin: Chain | None) -> Chain | None:
        """Apply the utility's effect on files, and return the contents of its stdout."""
        match name, [word for word in arguments if not word.startswith("-")]:
            case "cat", []:
                return stdin
            case "cat", [path]:
                return self._read_file(path)
            case "tee", paths:
                for path in paths:
                    self._write_file(path, stdin if paths == arguments else None)
                return stdin
            case "cp" | "mv", [source_path, destination_path]:
                self._write_file(destination_path, self._read_file(source_path))
            case "cd", [path]:
                self._working_directory = self._resolve_path(path)
            case "sed", paths if any(word.startswith(("-i", "--in-place")) for word in arguments):
                for path in filter(self._read_file, paths):
                    self._write_file(path, None)
            case _, [source_path, directory] if name.startswith("split-file"):
                source = self._read_file(source_path)
                for part in _split_parts(source.part) if source and not source.invocations else ():
                    self._write_file(f"{directory}/{part.name}", Chain(part))
        return None

    def _redirect_output(self, command: _ShellCommand, stdout: Chain | None) -> Chain | None:
        """Apply the output redirections of `command`, and return what remains for the next command of the pipe."""
        for operator, path in command.redirections:
            if operator == "<" or (operator.endswith("&") and path.isdigit()):
                continue
            is_stdout = operator[0] in "1&>"
            appends = ">>" in operator and self._resolve_path(path) in self._files
            self._write_file(path, stdout if is_stdout and not appends else None)
            stdout = None if is_stdout else stdout
        return stdout

    def _resolve_path(self, path: str) -> str:
        return posixpath.normpath(path if path.startswith("%") else posixpath.join(self._working_directory, path))

    def _read_file(self, path: str) -> Chain | None:
        return self._files.get(self._resolve_path(path))

    def _write_file(self, path: str, contents: Chain | None) -> None:
        self._files[self._resolve_path(path)] = contents


def _strip_prefixes(words: list[str]) -> tuple[list[str], list[str]]:
    """Return `words` without a leading `not`, `env` or `NAME=VALUE`, and the assignments that were removed."""
    is_prefix = [word in ("not", "--crash", "env") or bool(_ASSIGNMENT.fullmatch(word)) for word in words]
    start = [*is_prefix, False].index(False)
    return words[start:], [word.partition("=")[0] for word in words[:start] if "=" in word]


def _split_parts(file: Part) -> Iterator[Part]:
    """Yield the parts that LLVM's `split-file` extracts from `file`."""
    preamble, *pieces = _PART_SEPARATOR.split(file.text)
    line = file.line + preamble.count("\n")
    for name, text in zip(pieces[::2], pieces[1::2], strict=True):
        yield Part(text, line + 1, name)
        line += 1 + text.count("\n")


def _parse_pipes(command_line: str) -> list[list[_ShellCommand]]:
    pipes = [[_ShellCommand()]]
    tokens = iter(_TOKEN.findall(command_line))
    for token in tokens:
        if token in ("&&", "||", ";", "&"):
            pipes.append([_ShellCommand()])
        elif token == "|":
            pipes[-1].append(_ShellCommand())
        elif token == "<" or _OUTPUT_REDIRECTION.fullmatch(token):
            pipes[-1][-1].redirections.append((token, _unquote_word(next(tokens, ""))))
        else:
            pipes[-1][-1].words.append(_unquote_word(token))
    return pipes


def _unquote_word(token: str) -> str:
    return token if token in ("'", '"') else "".join(shlex.split(token))
