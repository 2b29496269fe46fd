"""Restricts the writes, network access and signals of a child process with Landlock."""

import os
import struct
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from queue import SimpleQueue
from typing import TYPE_CHECKING

from fuzzer.errors import ZerostepError

if TYPE_CHECKING:
    import ctypes

WRITABLE_VARIABLE = "ZEROSTEP_WRITABLE"
NETWORK_VARIABLE = "ZEROSTEP_ALLOW_NETWORK"

# The system call numbers and access rights of linux/landlock.h.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_QUERY_VERSION = _RULE_PATH_BENEATH = 1
_PR_SET_NO_NEW_PRIVS = 38
_WRITE_FILE, _REFER, _TRUNCATE, _RESOLVE_UNIX = 1 << 1, 1 << 13, 1 << 14, 1 << 16
_REMOVE_AND_MAKE = sum(1 << bit for bit in range(4, 13))
_MAKE_DEVICE = 1 << 6 | 1 << 11
_TCP, _UDP = 0b0011, 0b1100
_SCOPE_ABSTRACT_SOCKET, _SCOPE_SIGNAL = 1, 2
# The ABI version that introduced each right.
_FILE_RIGHTS = {1: _WRITE_FILE | _REMOVE_AND_MAKE, 2: _REFER, 3: _TRUNCATE, 9: _RESOLVE_UNIX}
_NETWORK_RIGHTS = {4: _TCP, 10: _UDP}
_SCOPES = {6: _SCOPE_ABSTRACT_SOCKET | _SCOPE_SIGNAL}
# /dev/stdout and /dev/stderr resolve to pipes, which Landlock does not restrict.
_DEVICES = ("/dev/null", "/dev/zero", "/dev/full")
_denial_reported = threading.Event()


@cache
def get_abi_version() -> int:
    """Return the kernel's Landlock ABI version, or 0 if Landlock is missing, disabled or filtered by seccomp."""
    with suppress(OSError):
        return _call_kernel(_CREATE_RULESET, 0, 0, _QUERY_VERSION) if sys.platform == "linux" else 0
    return 0


def is_available() -> bool:
    return get_abi_version() > 0


@contextmanager
def spawn_sandboxed[T](spawn: Callable[[], T], writable_paths: Sequence[str]) -> Iterator[T]:
    """Yield the result of `spawn`, whose child processes can write only to `writable_paths`.

    A ruleset binds one thread and its descendants, so a temporary thread calls `spawn`, which can then use vfork.
    The thread lives until the block ends, because its exit would trigger a child's PR_SET_PDEATHSIG.
    """
    if not is_available():
        yield spawn()
        return
    results: SimpleQueue[T | BaseException] = SimpleQueue()
    block_ended = threading.Event()

    def restrict_and_spawn() -> None:
        try:
            _restrict_thread(writable_paths)
            results.put(spawn())
        except BaseException as error:
            results.put(error)
        block_ended.wait()

    thread = threading.Thread(target=restrict_and_spawn, name="sandbox", daemon=True)
    thread.start()
    try:
        if isinstance(result := results.get(), BaseException):
            raise result
        yield result
    finally:
        block_ended.set()
        thread.join()


def report_denial(log: bytes) -> None:
    """Print the remedy, once per process, if `log` shows that the sandbox may have denied an operation."""
    position = log.find(b"ermission denied")
    if position < 0 or _denial_reported.is_set() or not is_available():
        return
    _denial_reported.set()
    start = max(log.rfind(b"\n", 0, position) + 1, position - 300)
    line = log[start : position + 200].partition(b"\n")[0].decode(errors="replace")
    print(
        f"zerostep: a sandboxed command reported {line!r}. It can write only to $TMPDIR and to paths on the command "
        f"line. If you trust the access, set {WRITABLE_VARIABLE} to existing files or directories, separated by "
        f"{os.pathsep!r}, or set {NETWORK_VARIABLE}=1 for sockets.",
        file=sys.stderr,
    )


def _restrict_thread(writable_paths: Sequence[str]) -> None:
    file_rights, network_rights, scopes = (
        sum(rights for version, rights in table.items() if version <= get_abi_version())
        for table in (_FILE_RIGHTS, _NETWORK_RIGHTS, _SCOPES)
    )
    if os.environ.get(NETWORK_VARIABLE) == "1":
        file_rights, network_rights, scopes = file_rights & ~_RESOLVE_UNIX, 0, scopes & ~_SCOPE_ABSTRACT_SOCKET
    configured_paths = filter(None, os.environ.get(WRITABLE_VARIABLE, "").split(os.pathsep))
    attributes = struct.pack("=QQQ", file_rights, network_rights, scopes)
    try:
        ruleset = _call_kernel(_CREATE_RULESET, attributes, len(attributes), 0)
        try:
            for path in (*_DEVICES, *writable_paths, *configured_paths):
                _allow_writes(ruleset, path, file_rights)
            _load_libc().prctl(*_convert_arguments(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
            _call_kernel(_RESTRICT_SELF, ruleset, 0)
        finally:
            os.close(ruleset)
    except OSError as error:
        raise ZerostepError(f"cannot create the Landlock sandbox: {error.strerror}") from error


def _allow_writes(ruleset: int, path: str, file_rights: int) -> None:
    """Add a rule for `path`, unless it does not exist or is a pipe, for which Landlock has no rules."""
    mask = ~_MAKE_DEVICE if os.path.isdir(path) else _WRITE_FILE | _TRUNCATE | _RESOLVE_UNIX
    with suppress(OSError):
        descriptor = os.open(path, os.O_PATH)
        try:
            _call_kernel(_ADD_RULE, ruleset, _RULE_PATH_BENEATH, struct.pack("=Qi", file_rights & mask, descriptor), 0)
        finally:
            os.close(descriptor)


def _call_kernel(*arguments: int | bytes) -> int:
    import ctypes

    result: int = _load_libc().syscall(*_convert_arguments(*arguments))
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def _convert_arguments(*arguments: int | bytes) -> list[object]:
    """Widen integers, since the variadic `syscall` and `prctl` read each argument as a long."""
    import ctypes

    return [ctypes.c_long(argument) if isinstance(argument, int) else argument for argument in arguments]


@cache
def _load_libc() -> ctypes.CDLL:
    import ctypes

    return ctypes.CDLL(None, use_errno=True)
