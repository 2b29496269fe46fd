"""Extracts a crash's own lines from a log of unknown origin. A CI log may hold credentials on any other line.

A line is kept only if it matches the format of a crash report, and only as far as that format extends.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from fuzzer.targets.logs import (
    BUILTIN_FRAME_PATTERNS,
    MAX_LINE_LENGTH,
    PROGRAM_ARGUMENTS,
    RANDOMIZED_ADDRESS_BITS,
    CrashPatternMatch,
    find_crash_lines,
    find_frame_blocks,
    match_frame,
    split_logs,
)

_MAX_CACHED_BLOCKS = 10_000
_CREDENTIAL_NAME = r"token|secret|passw|credential|api[-_]?key|access[-_]?key|private[-_]?key|auth"
_CREDENTIAL = re.compile(
    rf"""(?<=://)[^\s/@]++(?=@)
    |\b[A-Z][A-Z0-9_]++=[^\s=]\S*+
    |(?i:(?:{_CREDENTIAL_NAME})[\w-]{{0,40}}+=[^\s=]\S*+|\bbearer\ \S++)
    |\b(?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-|sk-|hf_|AKIA|eyJ)[\w.-]{{16,}}+""",
    re.X,
)
# The lines of a report besides its crash line and its frames.
_REPORT_LINE = re.compile(
    r"""\n(
    Stack\ dump(?::|\ without\ symbol\ names)
    |\d++\.\t(?:MLIR\ Parser:\ custom\ op\ parser\ '[\w.]++'|Running\ pass\ ["'][\w<>:,\ -]++["'])
    |\ \ what\(\):\ \ .*+
    |Allocation\ failed
    |(?:READ|WRITE|\ \ (?:Previous\ )?(?:[Aa]tomic\ )?(?:[Rr]ead|[Ww]rite))\ of\ size\ \d++\ at\ 0x[0-9a-f]++
    |0x[0-9a-f]++\ is\ located\ \d++\ bytes\ [a-z\ ]++\d++-byte\ region
    |(?:freed|(?:previously\ )?allocated)\ by\ thread\ T\d++\ here:
    |==\d++==(?:The\ signal\ is\ caused\ by\ a\ \w++\ memory\ access\.|Hint:\ address\ points\ to\ the\ zero\ page\.)
    |SUMMARY:\ \w+Sanitizer:\ [\w-]++
    )""",
    re.X,
)
_BUG_REPORT_REQUEST = re.compile(r"please (submit a bug report|report issues)", re.I)
# Messages that MLIR prints before an `llvm_unreachable`, which a release build compiles to a fall-through.
_KNOWN_FATAL_MESSAGE = re.compile(r"ElementsAttr does not provide iteration facilities for type `[\w:<>, ]++`")
_DIAGNOSTIC = re.compile(r"(?:\S*\.mlir|<\w+>|-)(?::\d++){1,2}: (?:error|warning|note|remark): ")
_CARET = re.compile(r" *+\^~*+$")
# The message of `llvm_unreachable` has no marker, so it is recognized as a phrase that holds no value.
_PHRASE = re.compile(r"[A-Za-z'`\"](?:[\w ,.'`\"()!?/<>*&-]|::|:(?= \w+ \w)| [=!<>]= ){0,200}")
_POSSIBLE_VALUE = re.compile(
    r"\b(?=[\w/-]{0,200}\d)[\w/-]{7}|\b[A-Z]{3,}_[A-Z_]{3,}\b"
    r"|(?i:^(?!un|in|im|nyi$|todo$)\S++$|secret|passw|credential|bearer|login|api.?key|token (is|for) )"
)
_FRAME_END = re.compile(r"\+0x[0-9a-f]++\)(?: \(BuildId: \w++\))?|\.\w++(?::\d++){1,2}|(?<=[\w)&]) \+ \d++")
_FRAME_WITH_TRAILING_TEXT = re.compile(r"(\s*+\d++ ++\S++ ++0x[0-9a-f]{16})(?! .* \+ \d)")
_FLAG_NAME = re.compile(r"--[a-z][a-z0-9-]{1,80}|-(?:[a-oq-z][a-z]{1,20}|[a-z]++(?:-[a-z0-9]++)++)")
_PIPELINE_FLAG = re.compile(
    r"""(?<!\S)["']?--?(?:pass-pipeline|p)[= ]["']?([\w.]++\((?:[\w.,()-]|, |\{[^{}]*+\})*\))"""
)


def extract_crashes(log: str) -> Iterator[str]:
    """Yield the lines of each crash in `log`. Stacks that differ only by address randomization yield equal text."""
    frames_by_block: dict[str, str] = {}
    for part in split_logs(log):
        if len(frames_by_block) > _MAX_CACHED_BLOCKS:
            frames_by_block.clear()
        if excerpt := _extract_crash("\n" + part, frames_by_block):
            yield excerpt


def _extract_crash(text: str, frames_by_block: dict[str, str]) -> str:
    lines_by_offset: dict[int, str] = {}
    start = 0
    if crash_line := next(find_crash_lines(text), None):
        start = crash_line.line.start - 1
        own_lines = [*_select_preceding_lines(text[:start], crash_line), _format_crash_line(crash_line)]
        lines_by_offset[start] = "\n".join(map(_redact_credentials, own_lines))
    for line in _REPORT_LINE.finditer(text, start):
        lines_by_offset.setdefault(line.start(), _redact_credentials(line[1]))
    if arguments := PROGRAM_ARGUMENTS.search(text, start):
        lines_by_offset[arguments.start()] = f"0.\tProgram arguments: {_select_flag_names(arguments[1])}"
    frame_blocks = []
    for block in find_frame_blocks(text, start):
        key = RANDOMIZED_ADDRESS_BITS.sub("", block[0])
        if key not in frames_by_block:
            frames_by_block[key] = "\n".join(_select_frames(block[0]))
        lines_by_offset[block.start()] = frames_by_block[key]
        frame_blocks.append(frames_by_block[key])
    if not crash_line and not any(frame_blocks):
        return ""
    return "".join(f"{lines}\n" for _, lines in sorted(lines_by_offset.items()) if lines)


def _format_crash_line(crash_line: CrashPatternMatch) -> str:
    if crash_line.line.text.startswith("Stack dump"):
        return "Stack dump:"
    text = crash_line.matched_text
    if crash_line.pattern.substring == "Assertion failed: ":
        return text + "".join(re.findall(r"^ \d+\.", crash_line.line.text[len(text) :]))
    # Output without a final newline is joined to the start of the program's name or the file's.
    first_field, separator, rest = text.partition(":")
    if "file" in crash_line.groups and crash_line.pattern.label != "unreachable":
        first_field = first_field.rpartition(" ")[2].rpartition("=")[2] or "?"
    return first_field + separator + rest


def _select_preceding_lines(text: str, crash_line: CrashPatternMatch) -> list[str]:
    """Return the crash's own message and the MLIR diagnostics at the end of `text`, which precedes `crash_line`."""
    lines = [line.rstrip() for line in text.rsplit("\n", 40)[1:]]
    selected: list[str] = []
    if lines and _BUG_REPORT_REQUEST.match(lines[-1]):
        lines.pop()
    if crash_line.pattern.label == "unreachable":
        message = lines.pop() if lines else ""
        selected.append(message if _PHRASE.fullmatch(message) and not _POSSIBLE_VALUE.search(message) else "")
    elif lines and (known_message := _KNOWN_FATAL_MESSAGE.match(lines[-1])):
        lines.pop()
        selected.append(known_message[0])
    while lines:
        line_count = 3 if len(lines) >= 3 and _CARET.match(lines[-1]) else 1
        if not _DIAGNOSTIC.match(lines[-line_count]):
            break
        selected[:0] = lines[-line_count:]
        del lines[-line_count:]
    return selected


def _select_frames(block: str) -> Iterator[str]:
    """Yield the frames of `block` without what another process appended, and without a truncated address."""
    previous_address_length, previous_number = 0, -1
    for line in block.split("\n")[1:]:
        line = line.rstrip()[:MAX_LINE_LENGTH]
        frame = match_frame(line)
        if not frame or frame.re in BUILTIN_FRAME_PATTERNS:  # Those accept any trailing text as a name.
            frame = match_frame(_strip_trailing_text(line))
        if not frame:
            continue
        line, number, address = frame[0], int(frame["number"]), frame.groupdict("").get("address", "")
        if not address and number != previous_number + 1:  # Docker numbers its build output in the same way.
            continue
        if address and line.endswith(address) and len(address) < previous_address_length:
            continue
        previous_address_length, previous_number = len(address), number
        yield _redact_credentials(line)


def _strip_trailing_text(line: str) -> str:
    if end := _FRAME_END.search(line):
        return line[: end.end()]
    return unnamed[1] if (unnamed := _FRAME_WITH_TRAILING_TEXT.match(line)) else line


def _select_flag_names(arguments: str) -> str:
    """Return the tool's name, the names of its flags and the passes of its pipeline. Any value may be a credential."""
    arguments = arguments[:MAX_LINE_LENGTH]
    pipeline = _PIPELINE_FLAG.search(arguments)
    # LLVM quotes an argument that contains a space.
    tool, *words = re.findall(r'"[^"]*+"|\S++', _PIPELINE_FLAG.sub("", arguments)) or [""]
    selected = re.findall(r"^[\w.+-]++$", tool.strip('"').rpartition("/")[2]) or ["?"]
    is_credential_value = False
    for word in words:
        name = word.strip('"').partition("=")[0]
        names_credential = name.startswith("-") and bool(re.search(_CREDENTIAL_NAME, name, re.I))
        if _FLAG_NAME.fullmatch(name) and not names_credential and not is_credential_value:
            selected.append(name)
        is_credential_value = names_credential and "=" not in word
    if pipeline:
        selected.append("--pass-pipeline=" + re.sub(r"\{[^{}]*\}| ", "", pipeline[1]))
    return " ".join(selected)


@lru_cache(maxsize=1024)
def _redact_credentials(line: str) -> str:
    return _CREDENTIAL.sub("[redacted]", line[:MAX_LINE_LENGTH])
