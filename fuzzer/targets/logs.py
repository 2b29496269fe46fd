"""Parses crash logs. A format is a row in one of two tables, with a real log in tests/targets/logs."""

import heapq
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain, groupby, islice, pairwise
from operator import attrgetter
from typing import NamedTuple

from fuzzer.errors import ZerostepError

MAX_LINE_LENGTH = 8000  # The name of a template instance has no length limit.
_KEPT_SUFFIX_LENGTH = 400  # Of a longer line, because a frame ends with its file name.
_MAX_FRAME_COUNT = 256
# The number of characters that `split_logs` keeps around the first line of a crash.
_CONTEXT_BEFORE = 64 << 10
_CONTEXT_AFTER = 4 << 20


@dataclass(frozen=True, slots=True)
class CrashPattern:
    """Matches a line that states why a process terminated.

    `pattern` may have the groups `what` (the message), `file` and `function`. Without `what`, the message is the
    preceding line, as for `llvm_unreachable`.
    """

    substring: str  # A literal that the line must contain, so that `pattern` is tried on few lines.
    pattern: str
    label: str = ""  # Precedes the message in the signature.
    sanitizer: bool = False
    out_of_memory: bool = False
    corrupt_heap: bool = False


# The first row that matches a line applies. The first matching line of a log describes its crash.
_CRASH_PATTERNS = [
    CrashPattern(
        "Sanitizer",
        r"ERROR: \w+Sanitizer:? (?P<what>out of memory|allocator is out of memory|requested allocation size)",
        out_of_memory=True,
    ),
    CrashPattern("Sanitizer", r"ERROR: \w+Sanitizer: (?:SEGV|BUS|FPE|ILL|ABRT|TRAP|stack-overflow)\b(?P<what>)"),
    CrashPattern(
        "Sanitizer",
        r"(?:ERROR|WARNING): \w+Sanitizer: (?:attempting )?(?P<what>data race|detected memory leaks|[\w-]+)",
        sanitizer=True,
    ),
    CrashPattern(
        ": runtime error: ",
        r"^(?P<file>[^:\"]+)(?:(?::\d+)+|(?<=[>)])): runtime error: (?P<what>.*)",
        sanitizer=True,
    ),
    CrashPattern(
        "Assertion ",
        r"^(?:[^:]*: )?(?P<file>[^:]+):\d+: (?:(?P<function>.*): )?Assertion [`'](?P<what>.*)' failed\.?",
        "assertion",
    ),
    CrashPattern(
        "Assertion failed: ",
        r"^Assertion failed: \((?P<what>.*)\), function (?P<function>[^,]*), file (?P<file>[^,]*), line",
        "assertion",
    ),
    CrashPattern("UNREACHABLE executed", r"^UNREACHABLE executed(?: at (?P<file>[^:]*):\d+)?!", "unreachable"),
    CrashPattern("LLVM ERROR: ", r"^LLVM ERROR: (?P<what>out of memory)", out_of_memory=True),
    CrashPattern("LLVM ERROR: ", r"^LLVM ERROR: (?P<what>.*)", "fatal error"),
    CrashPattern(
        "terminat", r"^(?:terminate called|libc\+\+abi: terminating).*(?P<what>bad_alloc)", out_of_memory=True
    ),
    CrashPattern("terminate called", r"^terminate called after throwing an instance of '(?P<what>[^']*)'", "uncaught"),
    CrashPattern("libc++abi: ", r"^libc\+\+abi: terminating .* of type (?P<what>[\w:]*\w)", "uncaught"),
    CrashPattern("stack smashing", r"^\*\*\* (?P<what>stack smashing) detected"),
    CrashPattern("(): ", r"^(?P<what>(?:malloc|free|realloc|munmap_chunk)\w*\(\): .*)", corrupt_heap=True),
    CrashPattern("corrupt", r"^(?P<what>(?:corrupted (?:size|double)|double free or corruption).*)", corrupt_heap=True),
    CrashPattern(" malloc: ", r"^\S+\(\d+,0x\w+\) malloc: (?P<what>.*)", corrupt_heap=True),
    CrashPattern("Stack dump", r"^Stack dump(?P<what>)"),
]

_NUMBER = r"^\s*+#(?P<number>\d{1,6}) ++"
_ADDRESS = r"0x(?P<address>[0-9a-fA-F]+)"
BUILTIN_FRAME_PATTERNS = (
    # Symbolized by LLVM or a sanitizer, with no debug information: `#4 0x7f.. name (libMLIR.so+0x2de6d9d)`.
    re.compile(
        rf"{_NUMBER}{_ADDRESS} (?:in )?(?P<name>.*?)(?:\+0x\w+ )?\((?P<module>[^()+]*(?:\+\+[^()+]*)?)\+0x\w+\)"
        r"(?: \(BuildId: \w+\))?$"
    ),
    # With debug information, or from the built-in engine: `#4 0x7f.. name lib/IR/Value.cpp:12:3`.
    re.compile(
        rf"{_NUMBER}(?=.*:\d+$)(?:{_ADDRESS} )?(?:in )?(?P<name>.*?) "
        r"(?P<file>/[^:()<>]{0,400}+|[^\s:()<>]{1,400}+)(?::\d+){1,2}$"
    ),
    # With a name at most: `#4 0x7f.. in name`.
    re.compile(rf"{_NUMBER}{_ADDRESS}(?: ++(?:in )?(?P<name>.*))?$"),
    # Not symbolized, on Linux and macOS: `4  libMLIR.so 0x7f.. name + 54`.
    re.compile(
        rf"^\s*(?P<number>\d{{1,6}}) +(?P<module>\S+)\s+(?=0x\w{{8}}){_ADDRESS}"
        r"(?: (?P<name>.*?))?(?: \+ \d+(?: \(\S+\))?)?$"
    ),
)
_REGISTERED_FRAME_PATTERNS: list[re.Pattern[str]] = []

# The patterns that search a whole log start with a literal, which makes them many times faster than with `^`.
_SOURCE_LOCATION = r"\.(?:c|cc|cpp|cxx|h|hpp|inc|def|py)(?::\d++){1,2}\r?(?!.)"
_FRAME_START = rf"[^\S\n]*+(?:#\d{{1,6}} ++(?:0x|(?=.*{_SOURCE_LOCATION}))|\d{{1,6}} ++\S++ ++0x)"
_FRAME_NUMBER = re.compile(r"(?!\nStack dump)\D*+(\d++)")
_COLOR_CODE = re.compile(r"\x1b\[[0-9;]*+m")
_LINE_PREFIX = re.compile(r"\n(?:\d{4}-\d\d-\d\dT[\d:.]++Z |# \| ?)++")  # CI timestamps, and lit's output prefix.
PROGRAM_ARGUMENTS = re.compile(r"\n0\.[ \t]++Program arguments: (.*)")
RANDOMIZED_ADDRESS_BITS = re.compile(r"0x[0-9a-f]+(?=[0-9a-f]{3}\b)")  # All but the page offset.
# A sanitizer's report ends here, unless it aborts and LLVM dumps the stack of the same crash.
_SANITIZER_SUMMARY = re.compile(r"\nSUMMARY: .*+(?!(?:\n.*+){0,2}\nStack dump)")
_BOILERPLATE_OR_DIAGNOSTIC = re.compile(r"please (submit|report)|\S+:\d+: |\s", re.I)


@dataclass(frozen=True, slots=True)
class StackFrame:
    name: str = ""  # As printed, with its templates and parameters.
    module: str = ""  # The file name of the library or executable.
    file: str = ""
    address: int | None = None


@dataclass(frozen=True, slots=True)
class CrashLog:
    """False if the text shows no crash."""

    pattern: CrashPattern | None = None
    message: str = ""
    source_location: StackFrame = StackFrame()  # The function and the file that the message names.
    frames: tuple[StackFrame, ...] = ()  # The first stack, innermost first.
    arguments: str = ""
    last_output_line: str = ""  # The line before the dump.

    def __bool__(self) -> bool:
        return bool(self.pattern or self.frames)

    @property
    def sanitizer(self) -> bool:
        return bool(self.pattern and self.pattern.sanitizer)

    @property
    def out_of_memory(self) -> bool:
        return bool(self.pattern and self.pattern.out_of_memory)


class _Line(NamedTuple):
    start: int
    end: int
    text: str  # At most about `MAX_LINE_LENGTH` characters.


class CrashPatternMatch(NamedTuple):
    line: _Line
    pattern: CrashPattern
    groups: dict[str, str]
    matched_text: str


class _FrameScanners(NamedTuple):
    """Patterns that search a whole log."""

    candidate_line: re.Pattern[str]
    block: re.Pattern[str]  # Consecutive frames.
    dump_part: re.Pattern[str]  # A block, or the header of an LLVM stack dump.


def register_log_format(*, crash_patterns: Iterable[CrashPattern] = (), frame_patterns: Iterable[str] = ()) -> None:
    """Add patterns that take precedence over the existing ones. Registering a pattern again has no effect.

    A frame pattern matches from the start of a line. It has the group `number`, which is the first number on the
    line, and any of `name`, `module`, `file` and `address` (hexadecimal digits).
    """
    new_crash_patterns = [row for row in crash_patterns if row not in _CRASH_PATTERNS]
    for row in new_crash_patterns:
        _compile_pattern(row.pattern)
        if not row.substring:
            raise ZerostepError(f"the crash pattern {row.pattern!r} has an empty `substring`")
    compiled = [pattern for pattern in map(_compile_pattern, frame_patterns) if pattern not in get_frame_patterns()]
    for pattern in compiled:
        if "number" not in pattern.groupindex:
            raise ZerostepError(f"the frame pattern {pattern.pattern!r} has no group named `number`")
        _compile_scanners(pattern)
    _CRASH_PATTERNS[:0] = new_crash_patterns
    _REGISTERED_FRAME_PATTERNS[:0] = compiled


def get_crash_patterns() -> tuple[CrashPattern, ...]:
    return tuple(_CRASH_PATTERNS)


def get_frame_patterns() -> tuple[re.Pattern[str], ...]:
    return *_REGISTERED_FRAME_PATTERNS, *BUILTIN_FRAME_PATTERNS


def _compile_pattern(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except re.PatternError as error:
        raise ZerostepError(f"invalid log pattern {pattern!r}: {error}") from None


@cache
def _compile_scanners(*registered: re.Pattern[str]) -> _FrameScanners:
    alternatives = "".join(f"|(?=(?m:{re.sub(r'\(\?P<\w+>', '(?:', frame.pattern)}))" for frame in registered)
    block = rf"\n(?:{_FRAME_START}{alternatives}).*+(?:\n(?:{_FRAME_START}{alternatives}).*+)*+"
    candidate_line = rf"\n(?=[^\S\n]*+#?\d{{1,6}} {alternatives})"
    dump_part = rf"\nStack dump.*+(?:\n\d++\.\t.*+)*+|{block}"
    return _FrameScanners(*map(_compile_pattern, (candidate_line, block, dump_part)))


def parse_log(text: str) -> CrashLog:
    text = _strip_decoration(text)
    arguments = match[1].strip() if (match := PROGRAM_ARGUMENTS.search(text)) else ""
    first = next(find_crash_lines(text), None)
    if first is None:
        return CrashLog(frames=_parse_first_stack(text, 0), arguments=arguments)
    previous = _get_previous_line(text, first.line)
    message = first.groups.get("what", previous.text).strip()
    location = StackFrame(first.groups.get("function", ""), file=first.groups.get("file", ""))
    preceding_lines = previous.text, _get_previous_line(text, previous).text
    last_output_line = next((line for line in preceding_lines if not _BOILERPLATE_OR_DIAGNOSTIC.match(line)), "")
    frames = _parse_first_stack(text, first.line.end)
    return CrashLog(first.pattern, message, location, frames, arguments, last_output_line)


def split_logs(text: str) -> Iterator[str]:
    """Yield the text around each crash of a log that may hold several, such as that of a whole test suite."""
    text = _strip_decoration(text)
    ends = heapq.merge(_find_dump_ends(text), (match.end() for match in _SANITIZER_SUMMARY.finditer(text)))
    for report in _split_at(text, ends):
        crash_lines = list(find_crash_lines(report))
        if len(crash_lines) > 1 and (offsets := list(_find_crash_starts(report, crash_lines[1:]))):
            parts = [(part, next(find_crash_lines(part), None)) for part in _split_at(report, offsets)]
        else:
            parts = [(report, next(iter(crash_lines), None))]
        for part, crash_line in parts:
            if first := crash_line or next(_find_frame_lines(part, 0), None):
                start = part.index("\n", max(first[0].start - _CONTEXT_BEFORE, 0))
                yield part[start : first[0].start + _CONTEXT_AFTER].strip("\n") + "\n"


def find_crash_lines(text: str) -> Iterator[CrashPatternMatch]:
    """Yield one match for each line of `text` that a crash pattern matches, in order."""
    iterators = [_find_matches(text, row) for row in _CRASH_PATTERNS if row.substring in text]
    matches = heapq.merge(*iterators, key=attrgetter("line.start"))
    return (next(same_line) for _, same_line in groupby(matches, attrgetter("line.start")))


def find_frame_blocks(text: str, start: int) -> Iterator[re.Match[str]]:
    """Yield each run of consecutive frame lines after `start`, including the newline before it."""
    return _compile_scanners(*_REGISTERED_FRAME_PATTERNS).block.finditer(text, start)


def match_frame(line: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.match(line) for pattern in get_frame_patterns())), None)


def _strip_decoration(text: str) -> str:
    """Remove colors and line prefixes. Every line of the result follows a newline, even the first."""
    return _LINE_PREFIX.sub("\n", "\n" + _COLOR_CODE.sub("", text))


def _split_at(text: str, offsets: Iterable[int]) -> Iterator[str]:
    return (text[start:end] for start, end in pairwise(chain([0], offsets, [len(text)])))


def _find_dump_ends(text: str) -> Iterator[int]:
    """A dump continues past another process's output for as long as its frame numbers increase."""
    dump_end, last_number = None, -1
    for part in _compile_scanners(*_REGISTERED_FRAME_PATTERNS).dump_part.finditer(text):
        if first_frame := _FRAME_NUMBER.match(part[0]):
            if dump_end is not None and int(first_frame[1]) <= last_number:
                yield dump_end
                dump_end = None
            if dump_end is not None and (last_frame := _FRAME_NUMBER.match(part[0], part[0].rindex("\n"))):
                dump_end, last_number = part.end(), int(last_frame[1])
            continue
        if dump_end is not None and (last_number >= 0 or part[0].startswith("\nStack dump:")):
            yield dump_end
        dump_end, last_number = part.end(), -1
    if dump_end is not None:
        yield dump_end


def _find_crash_starts(text: str, later_lines: Iterable[CrashPatternMatch]) -> Iterator[int]:
    """Yield the offsets of further crashes after one that has no closing line, such as an assertion with no dump.

    A signal with no message, or an allocator error, may be a consequence of the preceding crash, and starts none.
    """
    for line, pattern, groups, _ in later_lines:
        if "what" not in groups:
            yield max(_get_previous_line(text, line).start - 1, 0)
        elif groups["what"] and not pattern.corrupt_heap:
            yield line.start - 1


def _get_line_at(text: str, offset: int) -> _Line:
    start, end = text.rfind("\n", 0, offset) + 1, text.find("\n", offset)
    end = len(text) if end < 0 else end
    line = text[start:end].rstrip()
    if len(line) > MAX_LINE_LENGTH:
        line = f"{line[: MAX_LINE_LENGTH - _KEPT_SUFFIX_LENGTH]}...{line[-_KEPT_SUFFIX_LENGTH:]}"
    return _Line(start, end, line)


def _get_previous_line(text: str, line: _Line) -> _Line:
    return _get_line_at(text, max(line.start - 1, 0))


def _find_matches(text: str, row: CrashPattern) -> Iterator[CrashPatternMatch]:
    offset = text.find(row.substring)
    while offset >= 0:
        line = _get_line_at(text, offset)
        if match := re.search(row.pattern, line.text):
            yield CrashPatternMatch(line, row, match.groupdict(""), match[0])
        offset = text.find(row.substring, line.end)


def _find_frame_lines(text: str, start: int) -> Iterator[tuple[_Line, dict[str, str]]]:
    for candidate in _compile_scanners(*_REGISTERED_FRAME_PATTERNS).candidate_line.finditer(text, start):
        line = _get_line_at(text, candidate.end())
        if match := match_frame(line.text):
            yield line, match.groupdict("")


def _parse_first_stack(text: str, start: int) -> tuple[StackFrame, ...]:
    frames: list[StackFrame] = []
    last_number = -1
    for _, groups in islice(_find_frame_lines(text, start), _MAX_FRAME_COUNT):
        if int(groups["number"]) < last_number:
            break
        last_number = int(groups["number"])
        module = groups.get("module", "").rpartition("/")[2].partition(":")[0]
        address = int(groups["address"], 16) if groups.get("address") else None
        frames.append(StackFrame(groups.get("name", "").strip(), module, groups.get("file", ""), address))
    return tuple(frames)
