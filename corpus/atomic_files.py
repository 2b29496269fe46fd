"""Atomic file writes, and the single-writer lock."""

import fcntl
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from fuzzer.errors import ZerostepError

PARTIAL_SUFFIX = ".partial"

# A POSIX lock is released on exit and is not inherited, but it does not exclude the process that holds it.
_held_locks: set[Path] = set()


def write_atomically(contents: Mapping[Path, bytes], *, sync: bool = False) -> None:
    """Stage all files of `contents`, then rename them in order. If staging fails, no file changes."""
    staged = {path: path.with_name(path.name + PARTIAL_SUFFIX) for path in contents}
    try:
        for path, partial in staged.items():
            partial.unlink(missing_ok=True)
            with partial.open("xb") as file:  # Exclusive creation never follows a symbolic link.
                file.write(contents[path])
                if sync:
                    file.flush()
                    os.fsync(file.fileno())
    except BaseException:
        for partial in reversed(staged.values()):
            partial.unlink(missing_ok=True)
        raise
    for path, partial in staged.items():
        partial.replace(path)


@contextmanager
def acquire_lock(path: Path) -> Iterator[None]:
    def create_busy_error(pid: str) -> ZerostepError:
        return ZerostepError(
            f"{path.parent} is in use by another zerostep (process {pid or 'unknown'}). "
            "Wait for it to finish, or choose another directory; `report` and `show` work meanwhile."
        )

    resolved = path.parent.resolve() / path.name
    if resolved in _held_locks:
        raise create_busy_error(str(os.getpid()))
    with open(os.open(resolved, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666), "r+b", buffering=0) as file:
        try:
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError, PermissionError:
            raise create_busy_error(file.read(20).decode(errors="replace").strip()) from None
        with suppress(OSError):  # The pid is only for the error message, so a full disk is not an error here.
            file.write(f"{os.getpid():<19}\n".encode())
        _held_locks.add(resolved)
        try:
            yield
        finally:
            _held_locks.discard(resolved)
