"""Rejects mutants that cannot parse or verify. A parse error costs the target far more than a verifier error."""

import re

# Each pattern starts with a literal, which `re` searches for much faster than it tries alternatives at each position.
_PATTERNS = tuple(
    map(
        re.compile,
        (
            # Invalid types.
            r"vector<(?:(?:[\d\[\]]+x)*[0?*]x|[\d\[\]x]*(?:vector|memref|tuple|complex)|[^>]*[<x]i0)",
            r"tensor<(?:(?:[\d?]+x)*\[|[\d?*x]*(?:tensor|memref|tuple))",
            r"memref<(?:(?:[\d?]+x)*\[|[\d?*x]*(?:tensor|tuple))",
            r"i0>.*#sparse",
            # Literals that do not match their type.
            r"dense<[^>]*> : \w+<(?:[\dx]*[?*]|[\dx\[\]]*(?:complex|vector|memref|tuple|!))",
            r"dense<(?:-?\d+\.[^>]*> : \w+<[\dx]*[su]?i|-?\d+> : \w+<[\dx]*[bt]?f)",
            r"dense<(?:true|false)> : \w+<[\dx]*+(?!i1>)",
            r" : (?<=\d : )(?:complex|vector|memref|tuple|!)",
            # The verifiers of these ops first check that there is one operand per dynamic extent.
            r'"(?:tensor\.empty|memref\.alloca?)"\((?:\).* -> \w+<[\dx]*\?|%.* -> \w+<[\dx]*+\w+>)',
        ),
    )
)


def is_invalid_mutant(text: str) -> bool:
    return any(pattern.search(text) for pattern in _PATTERNS)
