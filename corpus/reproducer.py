"""A case as one `.mlir` file that replays without zerostep."""

import re
import shlex
from collections.abc import Sequence
from itertools import takewhile

from fuzzer.case import Failure, Program

_HEADER_LINE = re.compile(r"^[ \t]*//+[ \t]*(?:RUN|SYMPTOM|RIGHT|WRONG):.*\n?", re.MULTILINE)
_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\\n]++|\\.)*+"|//.*')


def render_text(program: Program, command: Sequence[str], failure: Failure | None = None) -> str:
    """Return the text of the reproducer. `command` is the argument list without the input path."""
    lines = ["// RUN: " + format_command(command, "%s")]
    if failure:
        lines.append(_format_comment("SYMPTOM", f"{failure.kind}, {failure.title}" if failure.title else failure.kind))
    if failure and failure.mismatch:
        lines += [
            _format_comment("RIGHT", failure.mismatch.expected),
            _format_comment("WRONG", failure.mismatch.actual),
        ]
    return "\n".join([*lines, strip_header(program.text), ""])


def format_command(command: Sequence[str], path: str) -> str:
    """Format `command` as one shell line, with `path` directly after the tool."""
    tool = list(takewhile(lambda word: not word.startswith("-"), command))
    return shlex.join([*tool, path, *command[len(tool) :]]).replace("\n", " ")


def strip_header(text: str) -> str:
    """Return `text` without its RUN, SYMPTOM, RIGHT and WRONG comment lines."""
    return _HEADER_LINE.sub("", text).strip("\n")


def is_truncated(text: str, program_length: int, *, was_parsed: bool) -> bool:
    """Whether `text` is an incomplete reproducer for a program of `program_length` characters (0 if unknown)."""
    program = strip_header(text)
    if program_length:
        return len(program) < program_length
    code = _STRING_OR_COMMENT.sub("", program)
    return not program or not text.endswith("\n") or (was_parsed and code.count("{") != code.count("}"))


def _format_comment(label: str, text: str) -> str:
    # lit executes `RUN:` anywhere in a line, and `text` comes from a compiler's log.
    return f"// {label}: " + " ".join(text.split()).replace("RUN:", "RUN :")
