"""Classifies the flags of mlir-opt's driver by their effect on what the tool prints."""

import re
from collections.abc import Callable, Iterable

from fuzzer.execution.tool import OutputEffect

type Flag = tuple[str, ...]
"""One word, or a flag's name followed by its value."""

_OUTPUT_EFFECTS = (
    (r"mlir-(elide-.*|pretty-debuginfo|use-nameloc-as-prefix)", OutputEffect.PRINTS_DIFFERENTLY),
    (
        r"mlir-print-(debuginfo|skip-regions|value-users|local-scope|unique-ssa-ids|op-generic)",
        OutputEffect.PRINTS_DIFFERENTLY,
    ),
    (r"o|emit-bytecode.*|elide-resource-data-from-bytecode", OutputEffect.REDIRECTS),
    (r"verify-diagnostics", OutputEffect.REDIRECTS | OutputEffect.VERIFIES_DIAGNOSTICS),
    (r"output-split-marker|mlir-(timing.*|print-ir-.*|output-format|pass-statistics.*)", OutputEffect.REPORTS),
    (r"mlir-(pass-pipeline-(crash|local)|generate)-reproducer", OutputEffect.REPORTS),
)


def get_flag_name(word: str) -> str:
    """Return the name without dashes or value, or "" if `word` is not a flag."""
    return word.lstrip("-").partition("=")[0] if word.startswith("-") else ""


def group_flags(words: Iterable[str], has_separate_value: Callable[[str], bool]) -> list[Flag]:
    """Join each flag without `=VALUE` with the next word, if `has_separate_value` is true for its name."""
    flags: list[Flag] = []
    remaining_words = iter(words)
    for word in remaining_words:
        name = get_flag_name(word)
        value = next(remaining_words, None) if name and "=" not in word and has_separate_value(name) else None
        flags.append((word,) if value is None else (word, value))
    return flags


def get_output_effect(flag: Flag) -> OutputEffect:
    name = get_flag_name(flag[0])
    return next((effect for pattern, effect in _OUTPUT_EFFECTS if re.fullmatch(pattern, name)), OutputEffect.NONE)


def is_plugin_flag(flag: Flag) -> bool:
    return get_flag_name(flag[0]) in ("load-pass-plugin", "load-dialect-plugin")
