"""Creates the working directory of one run, and exports the outputs that the user asked for."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from fuzzer.execution.watchdog import get_watchdog


@dataclass(frozen=True, slots=True)
class FileAccess:
    """The files outside its scratch directory that a run uses. Keys are relative to the scratch directory."""

    links: Mapping[str, str] = field(default_factory=dict)  # Symbolic links, which grant no write access.
    writable_paths: tuple[str, ...] = ()
    staged_outputs: Mapping[str, str | None] = field(default_factory=dict)  # The destination; None to discard.


@contextmanager
def create_scratch_directory(files: Mapping[str, bytes], access: FileAccess) -> Iterator[str]:
    root = get_watchdog().scratch_directory
    root.mkdir(mode=0o700, exist_ok=True)  # Cleaners of temporary files remove it during long campaigns.
    with tempfile.TemporaryDirectory(dir=root, ignore_cleanup_errors=True) as directory:
        for name, content in files.items():
            Path(directory, name).write_bytes(content)
        for name in access.links.keys() - files.keys():
            Path(directory, name).symlink_to(access.links[name])
        for name in access.staged_outputs:
            Path(directory, name).parent.mkdir(parents=True, exist_ok=True)
        yield directory
        for name, destination in access.staged_outputs.items():
            if destination and name not in files:
                _export_output(Path(os.path.realpath(directory), name), destination)


def _export_output(source: Path, destination: str) -> None:
    """Copy the regular files at or below `source`. A symbolic link could make the copy access any other file."""
    if source.resolve() != source:
        return
    if source.is_file():
        shutil.copyfile(source, destination)
    elif source.is_dir():
        os.makedirs(destination, exist_ok=True)
        for entry in source.iterdir():
            _export_output(entry, os.path.join(destination, entry.name))
