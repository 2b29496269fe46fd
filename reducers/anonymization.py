"""Replaces the names, strings and comments of a reduced case, except those that the failure depends on."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count, islice
from typing import NamedTuple

from fuzzer.case import Case, Program
from fuzzer.ir.scanner import STRING

_NAME = r"[\w$.-]++"
_TOKEN = re.compile(
    rf"(?P<comment>//.*)|dense_resource<(?P<blob>{_NAME})>|(?P<string>{STRING})"
    rf"|(?P<sigil>[@%^#!])(?P<identifier>{_NAME})|(?P<word>[\w$][\w$.]*+)|\{{-#|#-\}}|<\{{|\S"
)
_KEY_END = re.compile(r"\s*[=,}]")
_ALIAS_DEFINITION = re.compile(rf"^[ \t]*([#!]{_NAME})\s*=", re.MULTILINE)
# Names that printers generate, and names that MLIR or its runtime libraries define.
_PUBLIC_NAME = re.compile(
    r"([a-z]|x\.a|arg|bb|cst|loc|map|set)?\d*|0x\w*|main|private|public|nested|malloc|free|memrefCopy"
    r"|print(Memref\w+|B?[IUF]\d+|Newline|Comma|Open|Close|String)|__transform_main|transform\.[a-z_]+"
    r"|return|value|sym_name|sym_visibility|function_type|(operand|result)SegmentSizes"
)
_ESCAPE = r"\\(?:\w\w|.)"
_PATH_WORD = re.compile(rf"{_ESCAPE}|(?P<word>[^\W_]+)")
_MAX_PATH_WORDS = 64
_COMMENT = "//"
_GLOBAL, _KEY = "@", "="  # Symbols, strings and blobs share a namespace, since a string can define a symbol.
_PREFIXES = {_GLOBAL: "s", _KEY: "a", "%": "v", "^": "b", "#": "a", "!": "t"}


class _Name(NamedTuple):
    namespace: str
    text: str


def anonymize_case(case: Case, is_interesting: Callable[[Case], bool]) -> Case:
    """Return `case` with as many names replaced as `is_interesting` accepts."""
    text = case.program.text
    occurrences = [(name, span) for name, span in _find_names(text) if not _PUBLIC_NAME.fullmatch(name.text)]
    used_words = set(re.findall(r"\w+", text))
    numbers = {prefix: count() for prefix in _PREFIXES.values()}
    accepted: dict[_Name, str] = {}

    def create_replacement(name: _Name) -> str:
        if name.namespace == _COMMENT:
            return ""
        prefix = _PREFIXES[name.namespace]
        unused = next(word for number in numbers[prefix] if (word := f"{prefix}{number}") not in used_words)
        # Modules and function arguments accept only attribute names that have a dialect prefix.
        return f"x.{unused}" if name.namespace == _KEY and "." in name.text else unused

    def accept_if_interesting(replacements: dict[_Name, str]) -> bool:
        if is_accepted := is_interesting(_apply_replacements(case, occurrences, accepted | replacements)):
            accepted.update(replacements)
        return is_accepted

    def try_replacements(replacements: list[tuple[_Name, str]]) -> None:
        if accept_if_interesting(dict(replacements)):
            return
        if middle := len(replacements) // 2:
            try_replacements(replacements[:middle])
            try_replacements(replacements[middle:])
        elif (name := replacements[0][0]).namespace == _GLOBAL:
            # The type of a string can include its length.
            padded = "x" * len(re.sub(_ESCAPE, "x", name.text).encode(errors="replace"))
            if not accept_if_interesting({name: padded}) and "/" in name.text:
                mask_path(name)

    def mask_path(name: _Name) -> None:
        """Mask each word of a path that the failure does not need, such as all but the file extension."""
        for word in islice(_PATH_WORD.finditer(name.text), _MAX_PATH_WORDS):
            if word["word"]:
                path = accepted.get(name, name.text)
                accept_if_interesting({name: path[: word.start()] + "x" * len(word[0]) + path[word.end() :]})

    if names := dict.fromkeys(name for name, _ in occurrences):
        try_replacements([(name, create_replacement(name)) for name in names])
    return _apply_replacements(case, occurrences, accepted) if accepted else case


def _find_names(text: str) -> Iterator[tuple[_Name, tuple[int, int]]]:
    """Yield each name in `text` with its span. Names of ops, types and properties are not included."""
    aliases = set(_ALIAS_DEFINITION.findall(text))
    blobs: set[str] = set()
    brackets, previous = [""], ""
    for token in _TOKEN.finditer(text):
        is_key = previous in ("{", ",") and brackets[-1] == "{" and _KEY_END.match(text, token.end())
        if token["comment"]:
            yield _Name(_COMMENT, _COMMENT), token.span()
            continue
        if token["blob"]:
            blobs.add(token["blob"])
            yield _Name(_GLOBAL, token["blob"]), token.span("blob")
        elif token["string"] and (previous == "@" or not text.startswith("(", token.end()) or "loc(" in brackets):
            yield _Name(_KEY if is_key else _GLOBAL, token[0][1:-1]), (token.start() + 1, token.end() - 1)
        elif token["sigil"] and (token["sigil"] in "@%^" or token[0] in aliases):
            yield _Name(token["sigil"], token["identifier"]), token.span("identifier")
        elif token["word"] and (is_key or (token[0] in blobs and "{-#" in brackets)):
            yield _Name(_KEY if is_key else _GLOBAL, token[0]), token.span()
        elif token[0] in ("(", "[", "{", "<{", "{-#"):
            brackets.append("loc(" if previous == "loc" else token[0])
        elif token[0] in (")", "]", "}", "#-}") and len(brackets) > 1:
            brackets.pop()
        previous = token[0]


def _apply_replacements(
    case: Case, occurrences: list[tuple[_Name, tuple[int, int]]], replacements: dict[_Name, str]
) -> Case:
    text, pieces, offset = case.program.text, [], 0
    for name, (start, end) in occurrences:
        if name in replacements:
            pieces += [text[offset:start], replacements[name]]
            offset = end

    def rename_symbols(option_value: str) -> str:
        return re.sub(_NAME, lambda word: replacements.get(_Name(_GLOBAL, word[0]), word[0]), option_value)

    passes = tuple(
        replace(pass_, options=tuple((name, rename_symbols(value)) for name, value in pass_.options))
        for pass_ in case.pipeline.passes
    )
    return Case(Program("".join([*pieces, text[offset:]])), replace(case.pipeline, passes=passes))
