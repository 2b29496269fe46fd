"""Finds the passes and pipelines of a plugin that the tool does not list.

`--list-passes` omits pipelines, and older releases lack it. The name of each is a string in the plugin's file.
"""

import re
from collections.abc import Callable, Container, Iterable
from pathlib import Path

from fuzzer.case import Case, Outcome, Pass, PassInfo
from fuzzer.targets.anchors import create_probe_case

_NAME = re.compile(rb"(?<![!-~ ])[a-z][a-z0-9_-]{2,80}(?=\0)")
_UNREGISTERED = "does not refer to a registered pass"
_MAX_CANDIDATES = 5000


def probe_plugin_passes(
    plugin_paths: Iterable[Path], known_names: Container[str], run_cases: Callable[[list[Case]], list[Outcome]]
) -> dict[str, PassInfo]:
    """Return the strings of `plugin_paths`, other than `known_names`, that `run_cases` accepts in a pipeline."""
    strings = {name.decode() for path in plugin_paths if path.is_file() for name in _NAME.findall(path.read_bytes())}
    # Most strings with an underscore or without a hyphen are C symbols, so they are tried last.
    ranked_names = sorted(strings, key=lambda name: ("-" not in name, "_" in name, name))
    names = [name for name in ranked_names if name not in known_names][:_MAX_CANDIDATES]
    results = zip(names, run_cases([create_probe_case("", Pass(name)) for name in names]), strict=True)
    return {name: PassInfo(name) for name, outcome in results if _UNREGISTERED not in outcome.log}
