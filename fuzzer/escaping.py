"""Escapes characters from programs and logs that are unsafe in a terminal or illegal in XML."""

import re

# Control characters except tab and newline, bidirectional controls, surrogates and noncharacters.
_UNSAFE_CHARACTER = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def escape_text(text: str) -> str:
    return _UNSAFE_CHARACTER.sub(lambda match: ascii(match[0])[1:-1], text)
