"""The output file of a reduction, which is replaced atomically after each step."""

import os
from collections.abc import Iterable
from itertools import count, filterfalse
from pathlib import Path

from corpus.atomic_files import PARTIAL_SUFFIX, write_atomically
from corpus.campaign import require_outside_campaign
from fuzzer.errors import ZerostepError


def select_path(input_name: str, output_name: str | None, protected_paths: Iterable[Path] = ()) -> Path | None:
    """Return the validated output path, or None for stdout. The default is an unused name beside the input."""
    if (output_name or input_name) == "-":
        return None
    source = Path(input_name)
    names = (f"{source.stem}.reduced{f'-{number}' if number > 1 else ''}.mlir" for number in count(1))
    path = Path(output_name) if output_name else next(filterfalse(os.path.lexists, map(source.with_name, names)))
    require_outside_campaign(path)
    real_path = path.resolve()  # A symbolic link is followed, and not replaced.
    written_paths = real_path, real_path.with_name(real_path.name + PARTIAL_SUFFIX)
    for protected in filter(Path.exists, (source, *protected_paths)):
        if any(written.exists() and written.samefile(protected) for written in written_paths):
            raise ZerostepError(f"{path} would overwrite {protected}, which is never changed. Give -o another name.")
    if path.exists() and not path.is_file():
        raise ZerostepError(f"{path} is not a regular file. Give -o a file name, or - for stdout only.")
    if not real_path.parent.is_dir() or not os.access(real_path.parent, os.W_OK):
        raise ZerostepError(f"cannot write to the directory {path.parent}. Give -o a path in a writable directory.")
    return path


def write_text(path: Path, text: str) -> None:
    write_atomically({path.resolve(): text.encode(errors="surrogateescape")})
