"""A cursor over MLIR text. Its position is always the start of a token."""

import re
from collections.abc import Callable
from typing import NoReturn

from fuzzer.errors import ZerostepError
from fuzzer.ir.literals import parse_int_literal

MAX_NESTING = 500
MAX_INTEGER_BITS = 12_000
_MAX_DIGITS = 4000  # Enough for MAX_INTEGER_BITS, and below Python's limit on integer string conversion.
COMMENT = r"//[^\r\n]*+"
SPACE = rf"[\s\0]*+(?:{COMMENT}[\s\0]*+)*+"
STRING = r'"(?:[^"\\\n]++|\\.)*+"'
# For searches that skip strings. An unterminated string matches to the end of its line, so it is scanned only once.
SKIPPED_STRING = f"{STRING}?"


def compile_token(pattern: str) -> re.Pattern[str]:
    """Compile `pattern` for `Scanner.match`. Group 1 is the whole token."""
    return re.compile(f"({pattern}){SPACE}", re.ASCII)


WORD = compile_token(r"[A-Za-z_][\w$.]*+")
QUOTED = compile_token(STRING)
_INTEGER = compile_token(r"-?(?:0x[0-9a-fA-F]++|\d++)")
_IN_WORD = re.compile(r"[\w$.]", re.ASCII)
_SPACE = re.compile(SPACE, re.ASCII)
# The `>` in an arrow or in the `>=` of an integer set is not a closing bracket.
_BRACKET = re.compile(rf"{SKIPPED_STRING}|->|>=(?=\s*[-\w(])|(?P<opening>[<(\[{{])|(?P<closing>[>)\]}}])")
_BRACKET_OR_COMMENT = re.compile(f"{COMMENT}|{_BRACKET.pattern}")
_STRING_OR_COMMENT = re.compile(f"({SKIPPED_STRING})|{COMMENT}")


class ParseError(ZerostepError):
    def __init__(self, message: str, file: str = "", line: int = 0, column: int = 0) -> None:
        super().__init__(message, file, line, column)
        self.message, self.file, self.line, self.column = message, file, line, column

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}: {self.message}"


def get_line_and_column(text: str, offset: int) -> tuple[int, int]:
    return text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)


class Scanner:
    def __init__(self, text: str, file: str) -> None:
        self.text, self.file = text, file
        self.pos = 0
        self.depth = 0
        self.advance(int(text.startswith("\ufeff")))

    def fail(self, message: str, offset: int | None = None) -> NoReturn:
        raise ParseError(message, self.file, *get_line_and_column(self.text, self.pos if offset is None else offset))

    def fail_expected(self, description: str) -> NoReturn:
        words = self.text[self.pos : self.pos + 24].split()
        self.fail(f"expected {description}, found {repr(words[0]) if words else 'the end of the input'}")

    def enter_nesting(self) -> None:
        """Enter one level of nesting. The caller decrements `depth` when it leaves that level."""
        self.depth += 1
        if self.depth > MAX_NESTING:
            self.fail_too_deep()

    def fail_too_deep(self) -> NoReturn:
        self.fail(f"nested more than {MAX_NESTING} levels deep, which is the limit")

    def advance(self, offset: int) -> None:
        """Move to the first token at or after `offset`."""
        self.pos = _SPACE.match(self.text, offset).end()  # type: ignore[union-attr]

    def peek(self, prefix: str | tuple[str, ...]) -> bool:
        return self.text.startswith(prefix, self.pos)

    def accept(self, punctuation: str) -> bool:
        if not self.text.startswith(punctuation, self.pos):
            return False
        self.pos = _SPACE.match(self.text, self.pos + len(punctuation)).end()  # type: ignore[union-attr]
        return True

    def expect(self, punctuation: str) -> None:
        if not self.accept(punctuation):
            self.fail_expected(f"'{punctuation}'")

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        match = pattern.match(self.text, self.pos)
        if match:
            self.pos = match.end()
        return match

    def expect_token(self, pattern: re.Pattern[str], description: str) -> str:
        return (self.match(pattern) or self.fail_expected(description))[1]

    def peek_keyword(self, keyword: str) -> bool:
        return self.text.startswith(keyword, self.pos) and not _IN_WORD.match(self.text, self.pos + len(keyword))

    def accept_keyword(self, keyword: str) -> bool:
        return self.peek_keyword(keyword) and self.accept(keyword)

    def expect_keyword(self, keyword: str) -> None:
        if not self.accept_keyword(keyword):
            self.fail_expected(f"'{keyword}'")

    def parse_integer(self) -> int:
        """Parse a signed 64-bit integer, which is the type of MLIR's sizes, bounds and positions."""
        start, literal = self.pos, self.expect_token(_INTEGER, "an integer")
        return self.require_int64(self.convert_integer(literal, start), start)

    def convert_integer(self, literal: str, offset: int) -> int:
        if len(literal) > _MAX_DIGITS or (value := parse_int_literal(literal)).bit_length() > MAX_INTEGER_BITS:
            self.fail(f"this integer has more than {MAX_INTEGER_BITS:,} bits, which is the limit", offset)
        return value

    def require_int64(self, number: int, offset: int) -> int:
        return number if -(2**63) <= number < 2**63 else self.fail("this integer does not fit in 64 bits", offset)

    def parse_items[T](self, parse_item: Callable[[], T]) -> list[T]:
        """Parse one or more comma-separated items."""
        items = [parse_item()]
        while self.accept(","):
            items.append(parse_item())
        return items

    def parse_list[T](self, brackets: str, parse_item: Callable[[], T]) -> list[T]:
        """Parse zero or more comma-separated items between `brackets`, such as "()"."""
        self.expect(brackets[0])
        if self.accept(brackets[1]):
            return []
        self.enter_nesting()
        items = self.parse_items(parse_item)
        self.depth -= 1
        self.expect(brackets[1])
        return items

    def scan_balanced(self) -> str:
        """Return the text from the current bracket through its matching bracket, without comments."""
        text = self._scan_bracketed(_BRACKET_OR_COMMENT)
        return _STRING_OR_COMMENT.sub(r"\1", text) if "//" in text else text

    def scan_verbatim(self) -> str:
        """Like `scan_balanced`, for the body of a dialect type or attribute, where `//` does not start a comment."""
        return self._scan_bracketed(_BRACKET)

    def _scan_bracketed(self, tokens: re.Pattern[str]) -> str:
        start, depth = self.pos, 0
        if not self.peek(("<", "(", "[", "{")):
            self.fail_expected("an opening bracket")
        for match in tokens.finditer(self.text, start):
            if match.lastgroup == "opening":
                depth += 1
            elif match.lastgroup == "closing":
                depth -= 1
                if not depth:
                    self.advance(match.end())
                    return self.text[start : match.end()]
        self.fail(f"this '{self.text[start]}' is never closed")
