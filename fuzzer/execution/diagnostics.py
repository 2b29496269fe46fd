"""Extracts error messages from a tool's log, and normalizes them."""

import re

from fuzzer.case import Outcome

ERROR_MESSAGE = re.compile(r"(?:^|: )error: (.*)", re.M)
_MAX_LOG_BYTES = 1 << 19


def decode_log(data: bytes) -> str:
    """Drop the middle of a long log. Its head has the first diagnostic, and its tail has the stack trace."""
    if len(data) > _MAX_LOG_BYTES:
        data = data[: _MAX_LOG_BYTES // 8] + b"\n[...]\n" + data[-_MAX_LOG_BYTES // 2 :]
    return data.decode(errors="replace")


def get_first_error(log: str) -> str:
    match = ERROR_MESSAGE.search(log)
    return match[1].strip() if match else ""


def get_error_line(log: str) -> str:
    """Return the first line of `log` that has an error, or else its first line."""
    lines = log.strip().split("\n")
    return next(filter(get_first_error, lines), lines[0])[:500] or "it gave no reason"


def describe_error(outcome: Outcome) -> str:
    """Return one line that says why a run produced no IR."""
    return outcome.missing_output or get_error_line(outcome.log)


def strip_op_names(message: str) -> str:
    return re.sub(r"\{[^{}]*\}|['`]\w+(\.\w+)+['`]", "_", message)


def normalize_message(message: str) -> str:
    """Replace the numbers, types, values and symbols in `message` with `_`. Op names are kept."""
    message = re.sub(r"(?<![a-z])'(?![a-z_]\w*(?:\.\w+)+')(?:[^']*[^a-zA-Z_' ][^']*|index)'(?!\w)", "_", message[:400])
    message = re.sub(r'"[^"]*"|[@%^][\w.$#-]+|\b0x[0-9a-fA-F]+', "_", message)
    for _ in range(4):
        message = re.sub(r"[!#]?[\w.]*<[^<>]*>|\[[^\[\]]*\]", "_", message.replace("->", "to"))
    message = re.sub(r"(?<![\w.])(?:-?\d[\w.+]*|[su]?i\d+|b?f\d+\w*|![\w.]+|(?<=for )index$)", "_", message)
    return re.sub(r"\(?_(?:,? _)*\)?(?!\w)", "_", message)[:200].strip()
