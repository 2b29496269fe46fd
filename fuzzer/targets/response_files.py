"""Expands `@FILE` arguments as LLVM's tools do on Unix."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from fuzzer.errors import ZerostepError

# LLVM's GNU syntax differs from a shell's: a backslash escapes inside both kinds of quotes, and `#` is no comment.
_QUOTED = r"""(["'])((?:\\.|(?!\1).)*+)\1?"""
_WORD = re.compile(rf"(?:\\.|{_QUOTED}|[^ \t\r\n])++", re.DOTALL)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_QUOTED_OR_ESCAPE = re.compile(rf"{_QUOTED}|{_ESCAPE.pattern}", re.DOTALL)


def expand_response_files(words: Sequence[str], directory: str = "", ancestors: tuple[Path, ...] = ()) -> Iterator[str]:
    """Yield `words` with each `@FILE` replaced by its words. FILE is relative to `directory`, even if it is nested."""
    for word in words:
        if not (word.startswith("@") and word[1:] and os.path.exists(path := Path(directory, word[1:]))):
            yield word
            continue
        if path.resolve() in ancestors:
            raise ZerostepError(f"the response file {word[1:]} includes itself")
        yield from expand_response_files(_split_words(_read_text(path)), directory, (*ancestors, path.resolve()))


def _read_text(path: Path) -> str:
    data = path.read_bytes()
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        return data.decode("utf-16", errors="replace")
    return data.decode("utf-8-sig", errors="surrogateescape")


def _split_words(text: str) -> list[str]:
    words = (match[0] for match in _WORD.finditer(text))
    unquoted = (_QUOTED_OR_ESCAPE.sub(lambda match: match[3] or _ESCAPE.sub(r"\1", match[2]), word) for word in words)
    return [word for word in unquoted if word]
