"""The names of *-opt tools that may be able to parse a program."""

import os
import re
from collections.abc import Iterator
from pathlib import Path


def iter_opt_tool_names(hints: str) -> Iterator[str]:
    """Yield the siblings of the tools named in `hints` (`iree-opt` for `iree-compile`), then each `mlir-opt`."""
    for stem, version in re.findall(r"(?<![\w./-])([\w./-]+?)-(?:opt|compile|translate|runner)(-\d+)?\b", hints):
        yield f"{stem}-opt{version}"
    yield "mlir-opt"
    paths = (path for directory in os.get_exec_path() for path in Path(directory).glob("mlir-opt-[0-9][0-9]"))
    yield from sorted((path.name for path in paths), reverse=True)
