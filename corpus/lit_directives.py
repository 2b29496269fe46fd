"""Extracts the RUN lines of a lit test, and expands their substitutions and `%if` conditions as lit does."""

import re
from collections.abc import Container, Iterator
from pathlib import PurePath
from typing import NamedTuple

from fuzzer.errors import ZerostepError

MAX_RUN_LINES = 1_000  # Includes the DEFINE lines.
MAX_RUN_LENGTH = 128 << 10  # The maximum length of one argument on Linux.
ESCAPED_PERCENT = "\0"  # Replaces `%%`, so that `%%s` is not taken for `%s`.

_DIRECTIVE = re.compile(r"(RUN|DEFINE|REDEFINE):(.*)|END\.(.*)")
_LINE_NUMBER = re.compile(r"%\(line(?: *([+-]) *(\d{1,9}))?\)")
_PATH_VARIANT = re.compile(r"(?:/%:|%/)([sSptT])|%\{/?([sSptT]):(?:real|regex_replacement)\}|%(p)\b")
_CONDITIONAL = re.compile(r"(%if [^%]*%\{|%\}\s*%else\s*%\{|%\})")
_FEATURE = re.compile(r"(?:[-+=.\w]|\{\{[^{}]+\}\})+")
_INNERMOST_GROUP = re.compile(r"\(([^()]*)\)")
_MAX_CONDITION_DEPTH = 32


class RunLine(NamedTuple):
    line_number: int  # Of its first physical line, from 1.
    command: str


def read_run_lines(text: str, file_name: str = "") -> list[RunLine]:
    """Return the RUN lines of `text`. Every variant of a path substitution becomes `%s`, `%S`, `%t` or `%T`."""
    definitions = {
        "%{pathsep}": ":",
        "%{fs-sep}": "/",
        "%basename_t": file_name,
        "%{t:stem}": file_name,
        "%{s:basename}": file_name,
        "%{s:stem}": PurePath(file_name).stem,
    }
    run_lines = []
    for count, (line_number, keyword, body) in enumerate(_read_directives(text), 1):
        if count > MAX_RUN_LINES:
            raise ZerostepError(f"there are over {MAX_RUN_LINES:,} RUN lines, which is the limit. Split the file.")
        body = body.replace("%%", ESCAPED_PERCENT)
        if keyword != "RUN":
            name, _, value = map(str.strip, body.partition("="))
            if name.startswith("%{"):
                definitions[name] = value
            continue
        for name, value in reversed(definitions.items()):  # A definition can use the earlier ones.
            if use_count := body.count(name):
                _require_length(len(body) + use_count * (len(value) - len(name)))
                body = body.replace(name, value)
        body = _PATH_VARIANT.sub(lambda match: "%" + (match[1] or match[2] or match[3]).replace("p", "S"), body)
        run_lines.append(RunLine(line_number, body.strip()))
    return run_lines


def list_features(run_lines: list[RunLine]) -> list[str]:
    """Return the distinct feature names in the `%if` conditions of `run_lines`."""
    tokens = (token for run_line in run_lines for token in _CONDITIONAL.findall(run_line.command))
    names = (name for token in tokens if token.startswith("%if") for name in _FEATURE.findall(token[4:]))
    return [name for name in dict.fromkeys(names) if name != "true"]


def select_branches(command: str, features: Container[str]) -> str:
    """Return `command` with only the `%if` and `%else` branches that apply when `features` are available."""
    selected: list[str] = []
    conditions: list[bool] = []  # One for each enclosing branch.
    for index, token in enumerate(_CONDITIONAL.split(command)):
        if index % 2 and token.startswith("%if"):
            conditions.append(_evaluate_condition(token[4:-2], features))
        elif index % 2 and conditions:
            condition = conditions.pop()
            conditions += [not condition] if "%else" in token else []
        elif all(conditions):
            selected.append(token)
    return "".join(selected)


def _evaluate_condition(condition: str, features: Container[str]) -> bool:
    def evaluate_group(group: re.Match[str]) -> str:
        conjunctions = (conjunction.split("&&") for conjunction in group[1].split("||"))
        return str(int(any(all(("1" in term) != term.count("!") % 2 for term in terms) for terms in conjunctions)))

    expression = _FEATURE.sub(lambda name: str(int(name[0] == "true" or name[0] in features)), f"({condition})")
    for _ in range(_MAX_CONDITION_DEPTH):
        expression = _INNERMOST_GROUP.sub(evaluate_group, expression)
        if expression in ("0", "1"):
            return expression == "1"
    raise ZerostepError(f"the %if condition {condition.strip()[:80]!r} has unbalanced or too deeply nested parentheses")


def _read_directives(text: str) -> Iterator[tuple[int, str, str]]:
    """Yield the line number, keyword and body of each directive before `END.`, with continuation lines joined."""
    if (last_run_offset := text.rfind("RUN:")) < 0:
        return
    end_offset = text.find("\n", last_run_offset) + 1 or len(text)
    line_number, offset = 1, 0
    first_line_number, keyword, body = 0, "", ""
    for match in _DIRECTIVE.finditer(text, 0, end_offset):
        if not match[1]:
            if match[3].strip():
                continue
            break
        line_number, offset = line_number + text.count("\n", offset, match.start()), match.start()
        segment = _expand_line_numbers(match[2].rstrip(), line_number)
        if body.endswith("\\") and match[1] == keyword:
            body = body[:-1] + segment if keyword == "RUN" else f"{body[:-1].rstrip()} {segment.lstrip()}"
        else:
            if keyword:
                yield first_line_number, keyword, body.removesuffix("\\")
            first_line_number, keyword, body = line_number, match[1], segment
        _require_length(len(body))
    if keyword:
        yield first_line_number, keyword, body.removesuffix("\\")


def _expand_line_numbers(segment: str, line_number: int) -> str:
    return _LINE_NUMBER.sub(lambda match: str(line_number + int("".join(match.groups("0")))), segment)


def _require_length(length: int) -> None:
    if length > MAX_RUN_LENGTH:
        raise ZerostepError(f"a RUN line is over the limit of {MAX_RUN_LENGTH >> 10} KB. Give the passes after `--`.")
