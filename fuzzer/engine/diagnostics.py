"""`--verify-diagnostics`: compares the error of a run with the `expected-error` comments of its input."""

import re
from dataclasses import dataclass

_EXPECTATION = re.compile(r"expected-(error|warning|remark|note)(-re)? *(?:@([+-]\d{1,9}|above|below))? *\{\{(.*)\}\}")


@dataclass(frozen=True, slots=True)
class Diagnostic:
    message: str
    line: int = 0  # 0 if the diagnostic has no source location.
    column: int = 0

    def format_message(self, file: str, line_offset: int) -> str:
        location = f"{file}:{line_offset + self.line}:{self.column}" if self.line else file
        return f"{location}: error: {self.message}"


def check_expectations(text: str, error: Diagnostic | None) -> list[Diagnostic]:
    """Return a diagnostic for each unmatched `expected-*` comment in `text`, and for `error` if none expects it."""
    lines, errors = text.split("\n"), []
    for number, line in enumerate(lines, 1):
        if match := _EXPECTATION.search(line):
            severity, is_regex, offset, expected = match.groups()
            parts = re.split(r"\{\{(.*?)\}\}", expected) if is_regex else [expected]
            pattern = "".join(f"(?:{part})" if i % 2 else re.escape(part) for i, part in enumerate(parts))
            is_on_line = error and error.line in (0, _resolve_target_line(lines, number, offset))
            if error and severity == "error" and is_on_line and _is_match(pattern, error.message):
                error = None
            else:
                message = f'expected {severity} "{expected}" was not produced'
                errors.append(Diagnostic(message, number, match.start() + 1))
    return [Diagnostic(f"unexpected error: {error.message}", error.line, error.column), *errors] if error else errors


def _is_match(pattern: str, message: str) -> bool:
    try:
        return re.search(pattern, message) is not None
    except re.error:
        return False


def _resolve_target_line(lines: list[str], line_number: int, offset: str | None) -> int:
    if offset not in ("above", "below"):
        return line_number + int(offset or 0)
    while 1 <= line_number <= len(lines) and _EXPECTATION.search(lines[line_number - 1]):
        line_number += 1 if offset == "below" else -1
    return line_number
