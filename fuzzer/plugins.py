"""Imports plug-ins: modules that register rules, dialects, types, semantics, tolerances or log formats."""

import importlib
import importlib.util
import os
import re
import sys
from collections.abc import Iterable
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType

from fuzzer.errors import ZerostepError

ENTRY_POINT_GROUP = "zerostep.plugins"

_IMPORTS_ZEROSTEP = re.compile(rb"^\s*(?:from|import) fuzzer\b", re.MULTILINE)
_RESERVED_NAMES = sys.stdlib_module_names | {"fuzzer", "corpus", "reducers", "reports", "__main__"}

_loaded: dict[str, ModuleType] = {}  # Without those of entry points. The registries are process-wide too.


def load_plugins(names: Iterable[str]) -> None:
    """Import the installed entry points, then each of `names`: a module name, or the path of a .py file."""
    for entry_point in entry_points(group=ENTRY_POINT_GROUP):
        _import_plugin(entry_point.module)
    for name in names:
        module = _import_file(Path(name)) if name.endswith(".py") or os.sep in name else _import_plugin(name)
        _loaded[module.__name__] = module


def get_loaded_plugins() -> tuple[str, ...]:
    """Return the arguments of `load_plugins` that load the same plug-ins in a worker."""
    return tuple(
        name if module.__package__ or not module.__file__ else module.__file__ for name, module in _loaded.items()
    )


def get_plugin_module_names() -> list[str]:
    return list(_loaded)


def is_installed_plugin(name: str, untrusted_directory: Path) -> bool:
    """Whether the untrusted `name` is on the Python path outside `untrusted_directory`, and uses zerostep's API."""
    parts = name.split(".")
    if not all(map(str.isidentifier, parts)) or parts[0] in _RESERVED_NAMES or "__main__" in parts:
        return False
    spec = importlib.util.find_spec(parts[0])  # With a dotted name, this would import the parent packages.
    if not spec or not spec.has_location or not spec.origin:
        return False
    origin = Path(spec.origin)
    files = list(origin.parent.rglob("*.py")) if spec.submodule_search_locations else [origin]
    if any(file.resolve().is_relative_to(untrusted_directory.resolve()) for file in files):
        return False
    return any(_IMPORTS_ZEROSTEP.search(file.read_bytes()) for file in files)


def _import_file(path: Path) -> ModuleType:
    if not path.is_file():
        # A cluster worker has its own copy on the Python path.
        if path.stem.isidentifier() and path.stem not in _RESERVED_NAMES and importlib.util.find_spec(path.stem):
            return _import_plugin(path.stem)
        raise ZerostepError(f"the plug-in {path} does not exist. Specify a .py file or a module on the Python path.")
    if (directory := str(path.resolve().parent)) not in sys.path:
        sys.path.append(directory)  # Last, so that the plug-in's siblings cannot shadow installed modules.
    spec = importlib.util.find_spec(path.stem) if "." not in path.stem else None
    if not spec or not spec.origin or Path(spec.origin).resolve() != path.resolve():
        raise ZerostepError(
            f"cannot import the plug-in {path} as {path.stem!r}: the name is invalid or taken. Rename it."
        )
    return _import_plugin(path.stem)


def _import_plugin(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except Exception as error:
        if os.environ.get("ZEROSTEP_TRACEBACK"):
            raise
        raise ZerostepError(f"cannot load the plug-in {name!r}: {_describe_error(error, name)}") from None


def _describe_error(error: Exception, module_name: str) -> str:
    from traceback import walk_tb

    locations = [
        f"{frame.f_code.co_filename}:{line}: "
        for frame, line in walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").partition(".")[0] == module_name.partition(".")[0]
    ]
    cause = str(error) if isinstance(error, ZerostepError) else f"{type(error).__name__}: {error}"
    return "".join(locations[-1:]) + cause
